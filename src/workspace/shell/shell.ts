import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Child, Environment, StartProcess } from "../../platform/process.ts";
import { WINDOWS } from "../../platform/system.ts";
import { gitBashEnvironment } from "../../platform/windows/git-bash.ts";
import type { Janitor } from "./janitor.ts";
import { Job } from "./job.ts";
import { type Censor, Output } from "./output.ts";
import { findShell, type ShellProgram, shellArgv } from "./program.ts";
import { NO_SNAPSHOT, type Snapshot, takeSnapshot } from "./snapshot.ts";

/** Nobody is there to leave a pager or an editor, or to type a password. */
const UNATTENDED: Environment = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  SYSTEMD_PAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "true",
  VISUAL: "true",
  GIT_EDITOR: "true",
  GH_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  // Python would otherwise hold a background job's output back until it exits.
  PYTHONUNBUFFERED: "1",
};

export interface JobRequest {
  id: string;
  command: string;
  description: string;
  cwd: string;
  env: Environment;
  /** Shell code to run first. */
  preamble: string[];
  censor: Censor;
  /** Starts the shell, inside a sandbox or not. */
  start: StartProcess;
}

/** Starts a session's shell commands, and ends all that they leave behind. */
export class Shell {
  private readonly closing = new AbortController();
  private readonly children: Child[] = [];
  private found?: ShellProgram;
  private snapshotting?: Promise<Snapshot>;
  private spillFolder?: string;

  constructor(private readonly janitor: Janitor) {}

  private get program(): ShellProgram {
    this.found ??= findShell();
    return this.found;
  }

  /** Taken at the first call. */
  snapshot(env: () => Environment): Promise<Snapshot> {
    // On Windows the PATH is the system's, and no login shell adds to it.
    if (WINDOWS) return Promise.resolve(NO_SNAPSHOT);
    this.snapshotting ??= takeSnapshot(this.program, env(), this.janitor, this.closing.signal).catch(() => NO_SNAPSHOT);
    return this.snapshotting;
  }

  start({ id, command, description, cwd, env, preamble, censor, start }: JobRequest): Job {
    this.closing.signal.throwIfAborted();
    const options = {
      cwd,
      env: { ...(WINDOWS ? gitBashEnvironment(this.program.path, env) : env), ...UNATTENDED, PWD: cwd },
      stdin: command,
      realPipe: true,
      tethered: true,
    };
    const job = new Job({
      id,
      command,
      description,
      output: new Output(censor, () => this.spillPath(id)),
      start: (onOutput) => {
        const child = start(shellArgv(this.program, [this.janitor.marking, ...preamble]), options, onOutput);
        this.children.push(child);
        return child;
      },
    });
    this.janitor.start();
    return job;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([this.snapshotting, ...this.children.map((child) => child.kill())]);
  }

  private spillPath(id: string): string {
    if (!this.spillFolder) {
      this.spillFolder = mkdtempSync(join(tmpdir(), "chanto-output-"));
      this.janitor.removeAtEnd(this.spillFolder);
    }
    return join(this.spillFolder, `${id}.txt`);
  }
}
