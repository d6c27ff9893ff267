import type { Agent } from "../agent/agent.ts";
import { isElsewhere, relativeIfInside, resolvePath } from "../platform/paths.ts";
import { WINDOWS } from "../platform/system.ts";
import { hasPlainNames } from "../platform/windows/paths.ts";
import { Failure } from "../protocol/problem.ts";
import { locate } from "../workspace/files/disk.ts";

/** The shell's current folder, where relative paths start. */
export function currentFolder(agent: Agent): string {
  return agent.state<string>("cwd") ?? agent.runtime.config.cwd;
}

export function absolutePath(agent: Agent, path: string): string {
  const absolute = resolvePath(currentFolder(agent), path);
  if (isElsewhere(absolute, agent.runtime.config.root))
    throw new Failure(`${path} is a device or on another machine.`, {
      fix: "Ask the user to map the share to a drive letter, and use that.",
    });
  if (WINDOWS && !hasPlainNames(absolute))
    throw new Failure(`${path} is not an ordinary file name on Windows.`, {
      fix: "Use a name with no colon and no final dot or space, that is not a device's such as NUL.",
    });
  return absolute;
}

/** The file that a model means: by its exact name, or failing that the one that looks the same. */
export function filePath(agent: Agent, path: string): string {
  return locate(absolutePath(agent, path));
}

/** A path as the screen shows it: relative to the project where it lies inside. */
export function projectPath(agent: Agent, path: string): string {
  return relativeIfInside(agent.runtime.config.root, absolutePath(agent, path));
}

/** A path as the model is told it: one that works in its next call. */
export function modelPath(agent: Agent, path: string): string {
  return relativeIfInside(currentFolder(agent), absolutePath(agent, path));
}
