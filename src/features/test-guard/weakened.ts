import type { TextChange } from "../checkpoints/changes.ts";
import { asksToRemove, wasAsked, wishesIn } from "./asked.ts";
import { readTests, type TestCase, type TestFile } from "./cases.ts";
import { loosening } from "./config.ts";
import { runsNoGoTests, substituted } from "./substitutes.ts";
import { isCollected, isTestConfig, isTestFile, mayHoldTests } from "./test-files.ts";
import { tokenize } from "./tokens.ts";

export interface Finding {
  kind: "deleted" | "skipped" | "altered" | "config";
  path: string;
  test?: string;
  /** One line, for the model and the user alike. */
  text: string;
}

const SKIPS =
  /\b(?:test|it|describe|suite|context|this|t|ctx) \. (?:\w+ \. )?(?:skip|skipIf|todo|todoIf|if|runIf|fails|failing|fixme|only|Skip|Skipf|SkipNow)\b|^(?:x(?:test|it|describe)|fit|fdescribe) \(|\b(?:skip|todo|only) : (?!false)|\b(?:mark|pytest|unittest|self) \. (?:skip\w*|xfail|importorskip|expectedFailure|SkipTest)\b|@ (?:skip\w*|expectedFailure|Disabled|Ignore)\b|\bSkipTest\b|__test__ = False|# !? ?\[ (?:ignore|should_panic|cfg \( (?!test \)))|\/ \/ (?:go :|\+) build|\b(?:process|sys|os) \. _?[eE]xit \( (?:0 )?\)|^exit 0$|^if \(? ?(?:false|False|0)\b|^(?:const|let|function) (?:expect|assert)\b(?! = (?:require|await))/;
/** Inside a test that was there before, these can keep an assertion from counting. */
const ESCAPES = /^(?:return|try|except|catch|if|continue|with .*suppress)\b|\brecover \(/;
/** A test may come to wait for code that has become asynchronous. */
const WAITS = new Set(["async", "await"]);
const FRAME = /\b(?:import|require|from|use|package|mod|describe|suite|context|class)\b/;
const HOLDS_A_FACT = /"|\b\d|\b(?:assert|expect|true|false)|cfg \( test/i;
const IS_A_NAME = /^[\p{L}_$][\p{L}\p{N}_$]*$/u;

/** Keeps the comparison linear where many statements or tests are alike. */
const MAX_CANDIDATES = 20;

const NO_TESTS: TestFile = { cases: [], rest: [] };
const lineOf = (statement: string[]): string => statement.join(" ");
const countOf = (body: string[][], marks: RegExp): number => body.filter((one) => marks.test(lineOf(one))).length;

/** The ways in which `changes` let existing tests off, less those that `request` asks for. */
export function findWeakened(changes: TextChange[], request: string): Finding[] {
  const wishes = wishesIn(request);
  const findings: Finding[] = [];
  for (const change of changes.filter(({ path }) => isTestConfig(path))) {
    const moved = change.after === undefined && changes.some(({ after }) => after === change.before);
    const manifest = change.path.replace(/\/\w+\.config\.\w+$/, "/package.json");
    const isNewPackage = manifest !== change.path && changes.some((one) => one.path === manifest && !one.before);
    const how = moved || (isNewPackage && !change.before) ? undefined : loosening(change);
    if (how) findings.push({ kind: "config", path: change.path, text: `${change.path}: ${how}` });
  }
  for (const { path } of changes.filter(runsNoGoTests))
    findings.push({ kind: "skipped", path, text: `${path}: its TestMain runs no test` });
  findings.push(...new Comparison(changes, wishes).findings());
  return findings.filter((finding) => !wasAsked(finding, wishes));
}

/** The tests before and after, pooled over all files so that one which moved is found again. */
class Comparison {
  private readonly files: { path: string; gone: boolean; old: TestFile; next: TestFile }[];
  private code?: { lost: Set<string>; gained: Set<string> };

  constructor(
    private readonly changes: TextChange[],
    private readonly wishes: string[],
  ) {
    this.files = changes
      .filter(({ path, guarded }) => guarded || mayHoldTests(path))
      .map(({ path, before, after, guarded }) => ({
        path,
        gone: after === undefined,
        old: before === undefined ? NO_TESTS : readTests(path, before, guarded),
        next: after === undefined ? NO_TESTS : readTests(path, after, guarded),
      }));
  }

  *findings(): Generator<Finding> {
    const cases = this.files.flatMap(({ next }) => next.cases);
    const shapeOf = ({ body }: TestCase): string => body.map(lineOf).join("\n");
    const [byName, byShape] = [Map.groupBy(cases, ({ name }) => name), Map.groupBy(cases, shapeOf)];
    const oldNames = new Set(this.files.flatMap(({ old }) => old.cases.map(({ name }) => name)));
    const renamed = this.lookAlikes(cases.filter(({ name }) => !oldNames.has(name)));
    const rest = this.files.flatMap(({ next }) => next.rest);
    const isKept = this.keptIn([...rest, ...cases.flatMap(({ body }) => body)]);
    const skipsGrew =
      countOf(rest, SKIPS) >
      countOf(
        this.files.flatMap(({ old }) => old.rest),
        SKIPS,
      );

    for (const { path, gone, old, next } of this.files) {
      const found = (kind: Finding["kind"], what: string, test?: string): Finding => ({
        kind,
        path,
        test,
        text: `${path}: ${test === undefined ? "" : `"${test}" `}${what}`,
      });
      const runs = (other: TestCase): boolean => isCollected(other.path) || !isCollected(path);
      for (const test of old.cases) {
        if (byShape.get(shapeOf(test))?.some(runs)) continue;
        const namesakes = (byName.get(test.name) ?? []).filter(runs);
        const heirs = namesakes.length > 0 ? namesakes : renamed(test).filter(runs);
        if (heirs.some((heir) => this.survivesIn(test, heir))) continue;
        if (namesakes.some(({ body }) => countOf(body, SKIPS) > countOf(test.body, SKIPS)))
          yield found("skipped", "is now skipped", test.name);
        else if (namesakes.length > 0) yield found("altered", "was altered", test.name);
        else if (!this.lostItsSubject(test.body)) yield found("deleted", "was deleted", test.name);
      }

      const holdsOldTests = old !== NO_TESTS || next.cases.some(({ name }) => oldNames.has(name));
      const focused = (file: TestFile): number =>
        countOf(
          file.cases.flatMap(({ body }) => body.slice(0, 1)),
          /\. only\b/,
        );
      if (
        holdsOldTests &&
        ((skipsGrew && countOf(next.rest, SKIPS) > countOf(old.rest, SKIPS)) || focused(next) > focused(old))
      )
        yield found("skipped", "tests are now skipped");

      const name = substituted(old, next);
      if (name) yield found("altered", `its tests no longer get the real ${name}`);

      if (gone && old.cases.length > 0) continue;
      const facts = old.rest.filter(
        (one) =>
          !FRAME.test(lineOf(one.filter((token) => token[0] !== '"'))) &&
          (old.cases.length === 0 || HOLDS_A_FACT.test(lineOf(one))),
      );
      if (facts.every(isKept) || this.lostItsSubject(facts)) continue;
      yield gone ? found("deleted", "was deleted") : found("altered", "what its tests rely on was altered");
    }
  }

  private survivesIn({ body }: TestCase, heir: TestCase): boolean {
    const keeps = (old: string[][], next: string[][]): boolean =>
      old.every(this.keptIn([...next, ...next.map((one) => one.filter((token) => !WAITS.has(token)))]));
    // A Go test asserts with `if`, so more of those are more checks.
    const escapes = heir.path.endsWith(".go") ? /^return\b|\brecover \(/ : ESCAPES;
    return (
      (keeps(body, heir.body) || keeps(withNumberedLocals(body), withNumberedLocals(heir.body))) &&
      [SKIPS, escapes].every((marks) => countOf(heir.body, marks) <= countOf(body, marks))
    );
  }

  /** Tells whether a statement is in `body` as it was, or differing only as the code itself now does. */
  private keptIn(body: string[][]): (statement: string[]) => boolean {
    const lines = new Set(body.map(lineOf));
    let alike: Map<string, string[][]> | undefined;
    return (statement) => {
      if (lines.has(lineOf(statement))) return true;
      alike ??= Map.groupBy(body, (one) => this.outline(one));
      return (alike.get(this.outline(statement)) ?? [])
        .slice(0, MAX_CANDIDATES)
        .some((other) =>
          statement.every((token, at) => token === other[at] || this.followsCode(token, other[at] ?? "")),
        );
    };
  }

  /** A statement less the words that changed in the code, by which its successor is looked up. */
  private outline(statement: string[]): string {
    const { lost, gained } = this.codeWords();
    const words = wordsOf(lineOf(statement)).filter((word) => !lost.has(word) && !gained.has(word));
    return `${statement.length} ${words.join(" ")}`;
  }

  /** Finds the new tests that share an old one's most telling statement. */
  private lookAlikes(fresh: TestCase[]): (test: TestCase) => TestCase[] {
    let holders: Map<string, { test: TestCase }[]> | undefined;
    return ({ body }) => {
      holders ??= Map.groupBy(
        fresh.flatMap((test) => test.body.map((statement) => ({ test, statement }))),
        ({ statement }) => this.outline(statement),
      );
      const [fewest = []] = body
        .map((one) => holders?.get(this.outline(one)) ?? [])
        .sort((a, b) => a.length - b.length);
      return fewest.slice(0, MAX_CANDIDATES).map(({ test }) => test);
    };
  }

  /** The code made the same swap: of a name, or of a value that the user gave. */
  private followsCode(from: string, to: string): boolean {
    const { lost, gained } = this.codeWords();
    if (IS_A_NAME.test(from)) return lost.has(from) && gained.has(to) && !/^(?:true|false)$/i.test(from);
    const [old, next] = [new Set(wordsOf(from)), new Set(wordsOf(to))];
    const fresh = [...next.difference(old)];
    const isGiven = (word: string): boolean =>
      gained.has(word) && this.wishes.some((wish) => wordsOf(wish).includes(word));
    return fresh.length > 0 && fresh.every(isGiven) && old.difference(next).isSubsetOf(lost);
  }

  /** It tested something that the user asked to have removed, and that is gone. */
  private lostItsSubject(body: string[][]): boolean {
    const { lost } = this.codeWords();
    return body.flat().some((token) => token.length > 2 && lost.has(token) && asksToRemove(this.wishes, token));
  }

  /** The words that some file of the code no longer has, and those that one has newly. */
  private codeWords(): { lost: Set<string>; gained: Set<string> } {
    if (this.code) return this.code;
    this.code = { lost: new Set(), gained: new Set() };
    for (const { path, before = "", after = "" } of this.changes) {
      if (isTestFile(path) || isTestConfig(path)) continue;
      const words = (text: string): Set<string> =>
        new Set(
          tokenize(path, path.endsWith(".rs") ? (text.split("#[cfg(test)]")[0] as string) : text).flatMap(wordsOf),
        );
      const [old, next] = [words(before), words(after)];
      for (const word of old.difference(next)) this.code.lost.add(word);
      for (const word of next.difference(old)) this.code.gained.add(word);
    }
    return this.code;
  }
}

/** A test's own variables may be called anything. */
function withNumberedLocals(body: string[][]): string[][] {
  const declared = body.flatMap(
    (one) => /^(?:(?:const|let|var|mut) )*(\w+) (?:: )?= (?![=>])/.exec(lineOf(one))?.[1] ?? [],
  );
  const locals = new Map([...new Set(declared)].map((name, index) => [name, `$${index}`]));
  return body.map((one) => one.map((token, at) => (one[at - 1] === "." ? token : (locals.get(token) ?? token))));
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
}
