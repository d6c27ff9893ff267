import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { statOf, textIn } from "../../platform/disk.ts";
import { withTilde } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import { restore } from "../../workspace/checkpoints/restore.ts";
import { hashOf } from "../../workspace/checkpoints/version.ts";
import { readChanges, type Touched, touchedSince } from "../checkpoints/changes.ts";
import { contentsFor } from "../checkpoints/storage.ts";
import { weakenedAmong } from "../test-guard/findings.ts";
import { type Contract, contractFiles } from "./criteria.ts";
import { writeFile } from "./judge.ts";
import { type Goal, goalFolder, goals } from "./record.ts";

/** What counts is the copy in memory, and after a crash the one in the conversation's log. Files only mirror it. */
export function lock(agent: Agent, goal: Goal, contract: Contract): void {
  goal.contract = contract;
  agent.setState(`goal:${goal.id}`, contract);
  rmSync(join(goalFolder(goal), "checks"), { recursive: true, force: true });
  mendMirror(goal);
  goals.save(goal);
}

export function lockedContract(agent: Agent, goal: Goal): Contract | undefined {
  return agent.state<Contract>(`goal:${goal.id}`) ?? goal.contract;
}

/** Gives the names of the files that had to be written. */
function mendMirror(goal: Goal): string[] {
  const folder = goalFolder(goal);
  const files = Object.entries(goal.contract ? contractFiles(goal.contract) : {});
  const changed = files.filter(([name, text]) => textIn(join(folder, name)) !== text);
  for (const [name, text] of changed) writeFile(join(folder, name), text);
  return changed.map(([name]) => name);
}

/** Puts back changed criteria and weakened tests. `stuck` are those that are still not as they were. */
export async function undoTampering(agent: Agent, goal: Goal): Promise<{ undone: string[]; stuck: string[] }> {
  const undone = mendMirror(goal).map((name) => `Put back the locked ${name}.`);
  const stuck: string[] = [];
  const found = await tamperedFiles(agent, goal);
  if (found.length > 0) {
    const kept = goals.path(goal.id, "reverted", String(goal.iteration));
    await putBack(agent, goal.root, found, kept);
    const left = await tamperedFiles(agent, goal);
    for (const { path, why } of found) {
      const copy = statOf(join(kept, path)) ? ` The changed file is in ${withTilde(kept)}.` : "";
      if (left.some((one) => one.path === path)) stuck.push(`Could not put back ${path}: ${why}.`);
      else undone.push(`Put back ${path}: ${why}.${copy}`);
    }
  }
  goal.tampering.push(...undone.map((text) => `Iteration ${goal.iteration}: ${text}`));
  return { undone, stuck };
}

async function tamperedFiles(agent: Agent, goal: Goal): Promise<(Touched & { why: string })[]> {
  const { guardedFrom, contract, aim } = goal;
  // An interrupt can come before the prompt is logged.
  if (!guardedFrom || !agent.log.all("user").some(({ id }) => id === guardedFrom)) return [];
  const touched = await touchedSince(agent, guardedFrom);
  const guarded = touched.filter(({ path }) => contract?.guarded.includes(path));
  const edited = (await readChanges(agent, guarded)).map(({ path }) => ({ path, text: "a criterion depends on it" }));
  const weakened = await weakenedAmong(agent, touched, aim);
  return [...Map.groupBy([...edited, ...weakened], ({ path }) => path)].map(([path, findings]) => ({
    ...(touched.find((one) => one.path === path) ?? { path, before: "unknown" }),
    why: oneLine(findings.map(({ text }) => text.replace(`${path}: `, "")).join(", "), 300),
  }));
}

/** What is replaced goes to `kept`, as it may hold honest work too, or the user's. */
async function putBack(agent: Agent, root: string, files: Touched[], kept: string): Promise<void> {
  const contents = contentsFor(agent, [root]);
  await contents.load(files.map(({ before }) => before));
  const moves = files.flatMap(({ path, before: original }) => {
    const now = contents.current(join(root, path));
    const isAtHand = original === null || contents.get(hashOf(original) ?? "");
    if (now === "unknown" || original === "unknown" || !isAtHand) return [];
    const bytes = now && contents.get(now.hash);
    mkdirSync(dirname(join(kept, path)), { recursive: true });
    if (bytes) writeFileSync(join(kept, path), bytes);
    return [{ path: join(root, path), before: now, after: original }];
  });
  restore(moves, contents, Date.now());
}
