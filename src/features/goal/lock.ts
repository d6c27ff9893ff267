import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { textIn } from "../../platform/disk.ts";
import { type Contract, contractFiles } from "./criteria.ts";
import { writeFile } from "./files.ts";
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
export function mendMirror(goal: Goal): string[] {
  const folder = goalFolder(goal);
  const files = Object.entries(goal.contract ? contractFiles(goal.contract) : {});
  const changed = files.filter(([name, text]) => textIn(join(folder, name)) !== text);
  for (const [name, text] of changed) writeFile(join(folder, name), text);
  return changed.map(([name]) => name);
}
