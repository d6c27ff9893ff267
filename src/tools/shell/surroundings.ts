import type { Runtime } from "../../agent/runtime.ts";
import type { Environment, StartProcess } from "../../platform/process.ts";

/** The sandbox, for one command. */
export interface Confinement {
  start: StartProcess;
  /** For a command that has ended in the foreground: takes back what it was not allowed to create, and says what. */
  revert(): string | undefined;
  /** What the model should know about the sandbox's part in this output; "" if nothing. May ask the user. */
  explain(output: string, failed: boolean, signal: AbortSignal): Promise<string>;
}

/** What features decide about a session's commands. Each fills in its part when it starts. */
export interface Surroundings {
  /** The workspace: the project's top folder, then the added ones. */
  folders(caller: Runtime): string[];
  /** The sandbox for the next command, if there is to be one. Throws if one is required and cannot be had. */
  confine?(caller: Runtime, env: Environment, signal?: AbortSignal): Promise<Confinement | undefined>;
  /** As a `Censor`'s. */
  unfinishedFrom(text: string): number;
  /** Sourced before each command while they exist. The sandbox can read those in `shell/` in Chanto's home. */
  environmentFiles: Set<string>;
}

export function surroundings(): Surroundings {
  return { folders: ({ config }) => [config.root], unfinishedFrom: (text) => text.length, environmentFiles: new Set() };
}
