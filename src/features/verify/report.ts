import { oneLine, plural } from "../../platform/text.ts";
import type { CheckOutcome, Verdict } from "../../protocol/turn.ts";
import { notVerified } from "../../protocol/verdict.ts";
import { duration } from "../../view/format.ts";
import { listed } from "../test-guard/findings.ts";
import type { CheckRun } from "./run.ts";

export interface Evidence extends CheckRun {
  /** The check as the user knows it, without the files that narrow it. */
  name: string;
  /** How many related test files ran. Absent for the whole suite. */
  related?: number;
  /** It failed before the prompt too, and in no other test. Absent where that is not known. */
  onlyOld?: boolean;
}

/** Marks the failures that the baseline has too. */
export function withBaseline(run: Evidence, baseline: CheckRun | undefined): Evidence {
  if (!baseline || baseline.status === "timed-out") return run;
  const old = new Set(baseline.failing);
  const preexisting = run.failing.filter((name) => old.has(name));
  const same =
    run.failing.length > 0 ? preexisting.length === run.failing.length : lastWords(run) === lastWords(baseline);
  return { ...run, preexisting, onlyOld: baseline.status === "failed" && same };
}

/** Where no test is named, failures are told apart by how they end, less times and paths. */
function lastWords({ exitCode, output }: CheckRun): string {
  return `${exitCode} ${output.replace(/\S*\/\S*|\d+/g, "").slice(-500)}`;
}

export function verdictOn(runs: Evidence[], objections: string[]): Verdict {
  const checks = runs.map(
    ({ command, status, durationMs, failing, preexisting }): CheckOutcome => ({
      command,
      status,
      durationMs,
      failing,
      preexisting,
    }),
  );
  const reasons = [...objections, ...runs.filter(({ status }) => status !== "passed").map(shortfall)];
  if (reasons.length > 0) return notVerified(reasons.join("; "), checks);
  const passes = runs.map(
    ({ name, durationMs, related }) =>
      `${name}, ${duration(durationMs)}, ${related ? plural(related, "related test file") : "full"}`,
  );
  return { verified: true, line: `Verified: ${passes.join("; ")}`, checks };
}

export function shortfall({ name, status, durationMs, failing, preexisting, onlyOld, exitCode }: Evidence): string {
  if (status === "timed-out") return `${name} timed out after ${duration(durationMs)}`;
  if (status === "no-tests") return `${name} ran no tests`;
  if (failing.length === 0) return `${name} failed with exit code ${exitCode}${onlyOld ? ", as it did before" : ""}`;
  const old = preexisting?.length ?? 0;
  const counts = preexisting ? `${failing.length - old} new, ${old} pre-existing` : `${failing.length} failing`;
  const first = failing.find((test) => !preexisting?.includes(test)) ?? (failing[0] as string);
  return `${name} failed (${counts}): ${oneLine(first, 80)}${failing.length > 1 ? ", …" : ""}`;
}

/** What the model is told about one check that did not pass. */
export function feedbackOn(run: Evidence): string {
  const { command, status, failing, preexisting, onlyOld, output } = run;
  const mark = (test: string): string =>
    !preexisting ? "" : preexisting.includes(test) ? " (pre-existing)" : " (new)";
  const tests = failing.map((test) => ({ text: test + mark(test), old: Number(preexisting?.includes(test) ?? 0) }));
  const advice = {
    "timed-out": "If your change makes it hang, fix that. Otherwise say that it did not finish.",
    "no-tests": "If a test can show that your work is right, add one. Otherwise say that nothing was tested.",
    failed: onlyOld
      ? "It failed in this way before you started. Fix it if the task covers it. Otherwise say that it still fails."
      : "Fix the cause, not the tests.",
    passed: "",
  }[status];
  const parts = [`${shortfall(run)}.`, listed(tests.sort((a, b) => a.old - b.old)), `$ ${command}`, output, advice];
  return parts.filter(Boolean).join("\n");
}
