import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { textIn } from "../../platform/disk.ts";
import { oneLine } from "../../platform/text.ts";
import { readChanges, type Touched } from "../checkpoints/changes.ts";
import { isTestConfig, mayHoldTests } from "./test-files.ts";
import type { Finding } from "./weakened.ts";

const LISTED = 10;
const SCRIPT = /^(?:(?:(?:ba)?sh|node|bun|python3?) +)?(?:\.\/)?(\S+)/;

/** The tests that were deleted, skipped or altered, less those that `request` asks to have changed. */
export async function weakenedAmong(agent: Agent, touched: Touched[], request: string): Promise<Finding[]> {
  const { protect_tests, checks } = agent.settings.guardrails;
  // A script that a configured check starts is as good as a test.
  const scripts = new Set(checks.map((check) => SCRIPT.exec(check)?.[1]));
  const isWatched = ({ path, before }: Touched): boolean =>
    isTestConfig(path) || path.endsWith("_test.go") || (before !== null && (mayHoldTests(path) || scripts.has(path)));
  if (!protect_tests || !touched.some(isWatched)) return [];
  const { asksForGit } = await import("./asked.ts");
  const own = asksForGit(request) ? touched.filter(({ byGit }) => !byGit) : touched;
  const [{ findWeakened }, changes] = await Promise.all([import("./weakened.ts"), readChanges(agent, own)]);
  const marked = changes.map((change) => ({
    ...change,
    before: change.before ?? shadowed(agent, change.path),
    guarded: scripts.has(change.path),
  }));
  const found = findWeakened(marked, request);
  const isNew = ({ path }: Finding): boolean => marked.some((one) => one.path === path && one.before === undefined);
  const isFirstSetup = found.some(isNew) && !(await hadTests(agent, touched));
  return found
    .filter((finding) => !(isFirstSetup && isNew(finding)))
    .map((finding) => ({
      ...finding,
      text: oneLine(agent.redact(finding.text), 200),
    }));
}

/** A new project's settings have no earlier test to let off. */
async function hadTests({ runtime }: Agent, touched: Touched[]): Promise<boolean> {
  const created = new Set(touched.flatMap(({ path, before }) => (before === null ? path : [])));
  const isOld = (path: string): boolean => mayHoldTests(path) && !created.has(path);
  const { listFiles } = await import("../../workspace/files/list.ts");
  return (await listFiles(runtime.config.root, { filter: isOld })).files.length > 0;
}

/** Make reads the first of these that exists, so a new one replaces the Makefile beside it. */
function shadowed({ runtime }: Agent, path: string): string | undefined {
  const hidden = path.replace(/(?<=^|\/)(?:GNU)?makefile$/, "Makefile");
  return (hidden !== path && textIn(join(runtime.config.root, hidden))) || undefined;
}

export function listed(items: { text: string }[]): string {
  const more = items.length > LISTED ? [`- and ${items.length - LISTED} more`] : [];
  return [...items.slice(0, LISTED).map(({ text }) => `- ${text}`), ...more].join("\n");
}

export function restoreThem(findings: Finding[]): string {
  return (
    `Your work changes tests that were there before, which the user did not ask for:\n${listed(findings)}\n` +
    "Put them back and fix the code. If a test itself is wrong, keep the change and tell the user why."
  );
}
