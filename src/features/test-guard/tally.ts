/** What a test runner's output says, whatever its exit code. */
export interface Tally {
  failing: string[];
  /** Whether any test ran. Absent when the output is in no known form. */
  ranTests?: boolean;
}

/** Each gives a failing test's name. */
const FAILURES = [
  /^(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?$/, // pytest
  /^(?:FAIL|ERROR): (\w+ \(.*\).*)$/, // unittest
  /^test (.+) \.\.\. FAILED$/, // cargo
  /^error: (could not compile `[^`]+`)/,
  /^ *--- FAIL: (\S+)/, // go
  /^FAIL\t(\S+ \[(?:build|setup) failed\])/,
  /^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$/, // bun
  /^ *not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$/, // TAP
  /^ *✖ (.+) \([\d.]+ms\)$/, // node
  /^ {2}● (?!Console$)(.+)$/, // jest
  /^ FAIL {2}(\S+ > .+)$/, // vitest
];

/** Each gives a number of tests that ran. */
const COUNTS = [
  /^(?:=+ )?(?:\d+ \w+, )*(\d+) (?:passed|failed)\b.* in [\d.]+s/, // pytest
  /^Ran (\d+) tests? in /, // unittest
  /^test result: \w+\. (\d+) passed/, // cargo
  /^ *(\d+) (?:pass|passing(?: \(.*\))?)$/, // bun, mocha
  /^[#ℹ] pass (\d+)$/, // node
  /^ *Tests:? +(?:.*[,|] )?(\d+) passed/, // jest, vitest
];
/** From Go, and from a pytest too quiet to count. */
const SOME_PASSED = /^ok +\t\S+\t(?!.*\[no tests to run\])|^[sx]*\.[.sx]* +\[ *\d+%\]$/;
const NONE =
  /^(?:=+ )?(?:no tests ran|(?:\d+ (?:skipped|deselected|warnings?),? )+in [\d.]+s)|\[no test(?: files|s to run)\]$|^no packages to test|^(?:error: )?(?:No tests? (?:files )?found|0 test files matching)|^make.*: (?:Nothing to be done for|'(?:test|check)' is up to date)|^ *Tests:? +\d+ skipped(?:, \d+ total| \(\d+\))$/;
/** Node counts a file that defines no test as one that passed. */
const EMPTY_FILE = /^(?:ok \d+ - \S+\.[cm]?[jt]s|✔ \S+\.[cm]?[jt]s \([\d.]+ms\))$/;
const UNITTEST_SKIPS = /^OK \(skipped=(\d+)/;
const LONGEST_LINE = 1000;

export function tally(output: string): Tally {
  const failing = new Set<string>();
  let ran: number | undefined;
  for (const line of output.split(/\r?\n/)) {
    if (line.length > LONGEST_LINE) continue;
    const [name, count] = [FAILURES, COUNTS].map((all) => all.map((one) => one.exec(line)?.[1]).find(Boolean));
    if (name) failing.add(name);
    else if (count) ran = (ran ?? 0) + Number(count);
    else if (SOME_PASSED.test(line)) ran = (ran ?? 0) + 1;
    else if (EMPTY_FILE.test(line)) ran = (ran ?? 0) - 1;
    else if (NONE.test(line)) ran ??= 0;
    else if (ran) ran -= Number(UNITTEST_SKIPS.exec(line)?.[1] ?? 0);
  }
  return { failing: [...failing], ranTests: failing.size > 0 || (ran === undefined ? undefined : ran > 0) };
}
