import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { StartProcess } from "../../platform/process.ts";
import type { Job } from "../../workspace/shell/job.ts";

export interface Confinement {
  start: StartProcess;
  /** Called when the job has ended. Returns what the sandbox has to tell the model about it. */
  review(job: Job): Verdict;
}

export interface Verdict {
  /** The job did something that has been taken back, whatever its exit code says. */
  reverted: boolean;
  /** May ask the user. */
  explain(output: string, signal: AbortSignal): Promise<string | undefined>;
}

/** What features decide about a session's commands. Each fills in its part when it starts. */
export interface Surroundings {
  /** The folders in which the current folder may lie. */
  folders(): string[];
  /** The sandbox for the next command, if there is to be one. Throws if one is required and cannot be had. */
  confine?(agent: Agent): Promise<Confinement | undefined>;
  /** As a `Censor`'s. */
  unfinishedFrom(text: string): number;
  /** Sourced before each command, for as long as they exist. */
  environmentFiles: Set<string>;
}

export function surroundings(runtime: Runtime): Surroundings {
  return { folders: () => [runtime.config.root], unfinishedFrom: (text) => text.length, environmentFiles: new Set() };
}
