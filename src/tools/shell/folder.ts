import { existsSync } from "node:fs";
import type { Agent } from "../../agent/agent.ts";
import { isInside } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import { currentFolder } from "../paths.ts";
import { surroundings } from "./surroundings.ts";

/** Where the next command starts. If that folder is gone, the command must not run somewhere else unannounced. */
export function startingFolder(agent: Agent): string {
  const folder = currentFolder(agent);
  if (existsSync(folder)) return folder;
  const { cwd } = agent.runtime.config;
  agent.setState("cwd", cwd);
  throw new Failure(`The current folder, ${folder}, no longer exists, so the command did not run.`, {
    fix: folder === cwd ? "Create it again with another tool." : `Commands now start in ${cwd}.`,
  });
}

/** Keeps the folder that a command ended in, if it lies in the workspace. Returns what to tell the model. */
export function followFolder(agent: Agent, from: string, to: string | undefined): string | undefined {
  if (!to || to === from) return undefined;
  const { cwd } = agent.runtime.config;
  const inside = agent.runtime
    .use(surroundings)
    .folders(agent.runtime)
    .some((folder) => isInside(folder, to));
  agent.setState("cwd", inside ? to : cwd);
  return inside ? `The current folder is now ${to}` : `${to} is outside the workspace: the current folder is ${cwd}`;
}
