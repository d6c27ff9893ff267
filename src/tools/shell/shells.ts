import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import { commandTemp, environment } from "../../config/environment.ts";
import { finish, type ProcessResult, startProcess, waitFor } from "../../platform/process.ts";
import { Failure } from "../../protocol/problem.ts";
import { scrubbedEnvironment } from "../../workspace/secrets/environment.ts";
import { Janitor } from "../../workspace/shell/janitor.ts";
import type { Job } from "../../workspace/shell/job.ts";
import { sourceIfPresent } from "../../workspace/shell/program.ts";
import { Shell } from "../../workspace/shell/shell.ts";
import { mergePath, NO_SNAPSHOT, type Snapshot } from "../../workspace/shell/snapshot.ts";
import { type Confinement, surroundings } from "./surroundings.ts";

export interface CommandRequest {
  command: string;
  description?: string;
  cwd: string;
  unsandboxed?: boolean;
  /** Typed by the user: it gets their whole environment. */
  own?: boolean;
}

const SLOW_LOGIN = {
  message: "Your login shell took over 5 s to start, so commands lack its PATH, aliases and functions.",
  fix: "Speed up its start-up files, or set shell_snapshot = false.",
};

/** Starts a session's commands as its settings say. */
export class Shells {
  readonly janitor = new Janitor();
  /** Run at the end, once the commands have been stopped and before the janitor clears up. */
  readonly beforeCleanup: (() => Promise<void>)[] = [];

  private readonly shell = new Shell(this.janitor);
  private readonly confinements = new WeakMap<Job, Confinement>();
  private started = 0;

  constructor(private readonly runtime: Runtime) {}

  async snapshot(): Promise<Snapshot> {
    const { config } = this.runtime;
    return config.settings.shell_snapshot ? this.shell.snapshot(() => scrubbedEnvironment(config)) : NO_SNAPSHOT;
  }

  /** Throws if `signal` aborts first. */
  async start(agent: Agent, request: CommandRequest, signal?: AbortSignal): Promise<Job> {
    const { command, description, cwd, unsandboxed, own } = request;
    if (command.includes("\0")) throw new Failure("A command cannot hold a NUL character.");
    const { config } = agent.runtime;
    const { confine, unfinishedFrom, environmentFiles } = this.runtime.use(surroundings);
    const snapshot = this.snapshot();
    await waitFor(snapshot, undefined, signal);
    signal?.throwIfAborted();
    const { path, preamble, timedOut } = await snapshot;
    if (timedOut && this.started === 0) this.runtime.notify("warning", SLOW_LOGIN);
    const base = own ? environment(config) : scrubbedEnvironment(config);
    const env = { ...base, PATH: mergePath(base.PATH, path), TMPDIR: commandTemp(config) ?? base.TMPDIR };
    const confinement = unsandboxed ? undefined : await confine?.(agent.runtime, env, signal);
    signal?.throwIfAborted();

    const job = this.shell.start({
      id: `bash_${++this.started}`,
      command,
      description: agent.redact(description?.trim() || command),
      cwd,
      env,
      preamble: [...preamble, ...[...environmentFiles].map(sourceIfPresent)],
      censor: { redact: (text) => agent.redact(text), unfinishedFrom },
      start: confinement?.start ?? startProcess,
    });
    if (confinement) this.confinements.set(job, confinement);
    return job;
  }

  /** The sandbox that a job runs in, if any. */
  confinementOf(job: Job): Confinement | undefined {
    return this.confinements.get(job);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.shell.close();
    await Promise.allSettled(this.beforeCleanup.map((close) => close()));
    // A session that ran no command has nothing that its caller could trip over.
    await this.janitor.finish(this.started > 0);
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
  const session = agent.runtime.use(shells);
  const job = await session.start(agent, { command, cwd }, options.signal);
  const ending = await finish(job, options);
  session.confinementOf(job)?.revert();
  return { ...ending, output: job.output.read(maxBytes) };
}
