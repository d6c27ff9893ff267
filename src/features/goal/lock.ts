import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { textIn } from "../../platform/disk.ts";
import { withTilde } from "../../platform/paths.ts";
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
  const undone = mendMirror(goal).map((name) => `The locked ${name} was changed. It has been put back.`);
  const found = await tamperedFiles(agent, goal);
  const kept = goals.path(goal.id, "reverted", String(goal.iteration));
  if (found.length > 0) await putBack(agent, goal.root, [...new Set(found.map(({ file }) => file))], kept);
  const left = found.length > 0 ? await tamperedFiles(agent, goal) : [];
  for (const { file, text } of found.filter(({ file }) => !left.some((one) => one.file.path === file.path)))
    undone.push(`${text}. ${file.path} has been put back; what was there is in ${withTilde(kept)}.`);
  goal.tampering.push(...undone.map((text) => `Iteration ${goal.iteration}: ${text}`));
  return { undone, stuck: left.map(({ text }) => `${text}, and it could not be put back.`) };
}

async function tamperedFiles(agent: Agent, goal: Goal): Promise<{ file: Touched; text: string }[]> {
  const { guardedFrom, contract, aim } = goal;
  if (!guardedFrom || !agent.log.all("user").some(({ id }) => id === guardedFrom)) return [];
  const touched = await touchedSince(agent, guardedFrom);
  const guarded = touched.filter(({ path }) => contract?.guarded.includes(path));
  const edited = (await readChanges(agent, guarded)).map(({ path }) => ({ path, text: `${path} is locked` }));
  const weakened = await weakenedAmong(agent, touched, aim);
  return [...edited, ...weakened].map(({ path, text }) => ({
    file: touched.find((one) => one.path === path) ?? { path, before: "unknown" },
    text: text.replace(/\.$/, ""),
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
