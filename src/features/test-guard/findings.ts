import type { Agent } from "../../agent/agent.ts";
import { typedText } from "../../protocol/entry.ts";
import { promptsSince, readChanges, type Touched, touchedIn } from "../checkpoints/changes.ts";
import { isTestConfig, mayHoldTests } from "./test-files.ts";
import type { Finding } from "./weakened.ts";

/**
 * The tests that were deleted, skipped or altered from a prompt on, less those that the user asked to have changed.
 * `request` stands in for what the user typed.
 */
export async function weakenedSince(agent: Agent, promptId: string, request?: string): Promise<Finding[]> {
  const touched = await touchedIn(agent, await promptsSince(agent, promptId), true);
  return weakenedAmong(agent, touched, promptId, request);
}

export async function weakenedAmong(
  agent: Agent,
  touched: Touched[],
  promptId: string,
  request?: string,
): Promise<Finding[]> {
  const { protect_tests, checks } = agent.settings.guardrails;
  // A script that a configured check starts is as good as a test.
  const scripts = new Set(
    checks.map((check) => /^(?:(?:(?:ba)?sh|node|bun|python3?) +)?(?:\.\/)?(\S+)/.exec(check)?.[1]),
  );
  const isWatched = ({ path, before }: Touched): boolean =>
    isTestConfig(path) || (before !== null && (mayHoldTests(path) || scripts.has(path)));
  if (!protect_tests || !touched.some(isWatched)) return [];
  const [{ findWeakened }, changes] = await Promise.all([import("./weakened.ts"), readChanges(agent, touched)]);
  const marked = changes.map((change) => ({ ...change, guarded: scripts.has(change.path) }));
  return findWeakened(marked, request ?? typedSince(agent, promptId));
}

export function typedSince(agent: Agent, promptId: string): string {
  const prompts = agent.log.all("user");
  const start = prompts.findIndex(({ id }) => id === promptId);
  return prompts.slice(Math.max(start, 0)).map(typedText).join("\n");
}
