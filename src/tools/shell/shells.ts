import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import { finish, type ProcessResult, startProcess } from "../../platform/process.ts";
import { Failure } from "../../protocol/problem.ts";
import { scrubbedEnvironment } from "../../workspace/secrets/environment.ts";
import { Janitor } from "../../workspace/shell/janitor.ts";
import type { Job } from "../../workspace/shell/job.ts";
import { Shell } from "../../workspace/shell/shell.ts";
import { NO_SNAPSHOT, type Snapshot } from "../../workspace/shell/snapshot.ts";
import { surroundings } from "./surroundings.ts";

export interface CommandRequest {
  command: string;
  description?: string;
  cwd: string;
  unsandboxed?: boolean;
  /** Typed by the user: it gets their whole environment. */
  own?: boolean;
}

/** Starts a session's commands as its settings say. */
export class Shells {
  private readonly janitor = new Janitor();
  private readonly shell = new Shell(this.janitor);
  private started = 0;

  constructor(private readonly runtime: Runtime) {}

  async snapshot(): Promise<Snapshot> {
    const { settings } = this.runtime.config;
    return settings.shell_snapshot ? this.shell.snapshot(scrubbedEnvironment(settings)) : NO_SNAPSHOT;
  }

  async start(agent: Agent, { command, description, cwd, own }: CommandRequest): Promise<Job> {
    if (command.includes("\0")) throw new Failure("A command cannot hold a NUL character.");
    const { settings } = this.runtime.config;
    const env = { ...(own && process.env), ...scrubbedEnvironment(settings) };
    const snapshot = await this.snapshot();
    const { unfinishedFrom, environmentFiles } = this.runtime.use(surroundings);
    const censor = { redact: (text: string) => agent.redact(text), unfinishedFrom };
    const id = `bash_${++this.started}`;
    return this.shell.start({
      id,
      command,
      description: agent.redact(description?.trim() || command),
      cwd,
      env,
      snapshot,
      environmentFiles,
      censor,
      start: startProcess,
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.shell.close();
    await this.janitor.finish();
  }
}

/** For `runtime.use`. */
export function shells(runtime: Runtime): Shells {
  return new Shells(runtime);
}

export interface CommandResult extends Pick<ProcessResult, "exitCode" | "killed"> {
  /** Standard output and error together, redacted, with the middle left out if it is long. */
  output: string;
}

/** Runs a formatter or a check as the model's own commands run: sandboxed, and without secrets in its environment. */
export async function runCommand(
  agent: Agent,
  command: string,
  options: { cwd?: string; timeoutMs?: number; signal?: AbortSignal; maxBytes?: number } = {},
): Promise<CommandResult> {
  const { cwd = agent.runtime.config.root, maxBytes = 30_000 } = options;
  const job = await agent.runtime.use(shells).start(agent, { command, cwd });
  return { ...(await finish(job, options)), output: job.output.read(maxBytes) };
}
