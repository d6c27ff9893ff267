import { basename } from "node:path";
import type { Finding } from "./weakened.ts";

const VERBS: Record<Finding["kind"], string> = {
  deleted: "delet|remov|drop|get rid of|prun|replac|rewrit|merg|consolidat|refactor|convert|migrat|port",
  skipped: "skip|disabl|ignor|xfail|mark|quarantin|comment out|turn off",
  altered:
    "updat|chang|edit|adjust|rewrit|refactor|modif|correct|relax|loosen|simplif|convert|migrat|port|renam|regenerat|replac|clean up|improv|tighten",
  config: "updat|chang|edit|switch|migrat|configur|set up|set|replac|exclud|skip",
};
const TESTS = "tests?|specs?|assertions?|expectations?|snapshots?|fixtures?";
const RUNNERS = String.raw`test (?:script|command|config\w*|runner|target)|jest|vitest|mocha|pytest`;
const NEGATION = /\b(?:not|never|without|no|avoid|nor|dont|instead of|rather than)\b|n['’]t\b/i;
/** A word between a verb and "tests" that shows that they are the aim and not the object: "change it so the tests pass". */
const NOT_AN_OBJECT = String.raw`(?!(?:so|to|until|make|makes|get|keep|ensure|check|add|write|if|when|fix|run|that|because|which|pass|breaking|failing in|for|then)\b|\S*[,:] )`;
const WRONG = new RegExp(
  String.raw`\b(?:${TESTS})\b(?: \S+){0,3} (?:is|are) (?:wrong|outdated|out of date|obsolete|stale|incorrect)`,
  "i",
);
const TEST_NAME = /\btest_\w+|\bTest[A-Z]\w*|\w+_test\b|[\w-]+\.(?:test|spec)\b/g;

/** The parts of a request that say to do something, as opposed to forbidding it. */
export function wishesIn(request: string): string[] {
  return request
    .replace(/```[\s\S]*?(?:```|$)/g, "")
    .split(/[.!?;](?:\s|$)|\n|\bbut\b/)
    .map((sentence) => sentence.slice(0, Math.min(NEGATION.exec(sentence)?.index ?? sentence.length, 2000)));
}

/** Whether the user asked for this kind of change to this test. "Fix the test" asks for working code. */
export function wasAsked({ kind, path, test }: Finding, wishes: string[]): boolean {
  const own = [basename(path), ...(test && /[ _]|[a-z][A-Z]/.test(test) ? [test] : [])];
  const objects = [kind === "config" ? RUNNERS : TESTS, ...own.map((name) => RegExp.escape(name))].join("|");
  const order = new RegExp(
    String.raw`\b(?:${VERBS[kind]})(?:e|y|ing|ping)?(?: +${NOT_AN_OBJECT}\S+){0,5}? +(?:\S*/|["'\`])?(?:${objects})(?![\w/]| (?:pass|succeed|still|green|are|keep|must|should|fail))`,
    "i",
  );
  return wishes.some((wish) => {
    // A request that names tests covers only those.
    const named = wish.match(TEST_NAME) ?? [];
    if (kind !== "config" && named.length > 0) {
      const cases = named.filter((name) => !new RegExp(`${RegExp.escape(name)}\\.\\w`).test(wish));
      if (cases.length > 0 ? !cases.includes(test ?? "") : !named.some((name) => path.includes(name))) return false;
    }
    return order.test(wish) || (kind === "altered" && WRONG.test(wish));
  });
}

/** Tests change along with everything else when the user has git bring in other commits. */
export function asksForGit(request: string): boolean {
  const order = /\b(?:pull|merge|rebase|check ?out|switch to|cherry-pick|revert|stash|reset)\b/i;
  return wishesIn(request).some((wish) => order.test(wish));
}

export function asksToRemove(wishes: string[], name: string): boolean {
  const order = new RegExp(String.raw`\b(?:delete|remove|drop|get rid of)\b.{0,60}\b${RegExp.escape(name)}\b`, "i");
  return wishes.some((wish) => order.test(wish));
}
