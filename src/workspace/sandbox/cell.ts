import { join } from "node:path";
import {
  type Child,
  type Environment,
  type OutputListener,
  type ProcessOptions,
  waitFor,
} from "../../platform/process.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import { type ExitMessage, encodeFrame, type Frame, type Kind, readFrames } from "./frames.ts";

/** The supervisor is this same executable, or its module when running from source. */
const SUPERVISOR = Bun.isStandaloneExecutable
  ? [process.execPath, "--sandbox-supervisor"]
  : [process.execPath, "--no-env-file", join(import.meta.dir, "supervisor.ts")];

const START_TIMEOUT_MS = 20_000;
const STOP_TIMEOUT_MS = 3000;
const KILLED = 137;

interface Remote {
  onOutput: OutputListener;
  exit(code: number): void;
}

/** One running sandbox, with its layout fixed. */
export class Cell {
  alive = true;
  private lingering = false;
  private lastId = 0;
  private readonly running = new Map<number, Remote>();
  private readonly killing = new Map<number, PromiseWithResolvers<void>>();
  private readonly ready = Promise.withResolvers<void>();
  private readonly supervisor: Bun.Subprocess<"pipe", "pipe", "pipe">;
  private readonly ended: Promise<void>;

  private constructor(wrapper: string[], env: Environment) {
    this.supervisor = Bun.spawn([...wrapper, ...SUPERVISOR], {
      cwd: "/",
      env,
      stdio: ["pipe", "pipe", "pipe"],
      detached: true,
    });
    this.ended = readFrames(this.supervisor.stdout, (frame) => this.receive(frame))
      .catch(() => {})
      .then(() => this.collapse());
  }

  /** `wrapper` is the sandbox program and its arguments. */
  static async open(wrapper: string[], env: Environment): Promise<Cell> {
    const cell = new Cell(wrapper, env);
    const ending = await waitFor(Promise.race([cell.ready.promise, cell.ended]), START_TIMEOUT_MS);
    if (ending === "done" && cell.alive) return cell;
    await cell.collapse();
    throw new Failure(
      `The sandbox did not start, so the command did not run: ${oneLine(await cell.supervisor.stderr.text(), 300)}`,
      {
        fix: "The user can see its settings with /sandbox.",
      },
    );
  }

  /** Whether anything may be running in it. */
  get busy(): boolean {
    return this.alive && (this.lingering || this.running.size > 0);
  }

  start(argv: string[], options: ProcessOptions, onOutput: OutputListener): Child {
    const id = ++this.lastId;
    const { promise: exited, resolve: exit } = Promise.withResolvers<number>();
    if (this.alive) this.running.set(id, { onOutput, exit });
    else exit(KILLED);
    const stdin = options.stdin && Buffer.from(options.stdin).toString();
    this.send(id, "start", JSON.stringify({ argv, options: { ...options, stdin } }));
    return { exited, kill: () => this.kill(id) };
  }

  async close(): Promise<void> {
    if (this.alive) await Promise.allSettled([this.supervisor.stdin.end()]);
    await waitFor(this.ended, STOP_TIMEOUT_MS);
    await this.collapse();
  }

  private async kill(id: number): Promise<void> {
    if (!this.alive) return;
    const killed = this.killing.get(id) ?? Promise.withResolvers();
    this.killing.set(id, killed);
    this.send(id, "kill");
    // A command can stop its supervisor, and then only the end of the whole sandbox will do.
    if ((await waitFor(killed.promise, STOP_TIMEOUT_MS)) === "timeout") await this.collapse();
    this.killing.delete(id);
  }

  private send(id: number, kind: Kind, body?: string): void {
    if (!this.alive) return;
    const { stdin } = this.supervisor;
    // If the supervisor has gone, the end of its output says so.
    void (async () => {
      await Promise.all([stdin.write(encodeFrame(id, kind, body)), stdin.flush()]);
    })().catch(() => {});
  }

  private receive({ id, kind, body }: Frame): void {
    if (kind === "ready") this.ready.resolve();
    else if (kind === "killed") this.killing.get(id)?.resolve();
    else if (kind === "stdout" || kind === "stderr") this.running.get(id)?.onOutput(body, kind);
    else if (kind === "exit") {
      const { code, busy }: ExitMessage = JSON.parse(body.toString());
      this.lingering = busy;
      this.running.get(id)?.exit(Number(code));
      this.running.delete(id);
    }
  }

  private async collapse(): Promise<void> {
    this.alive = false;
    this.supervisor.kill("SIGKILL");
    for (const { onOutput, exit } of this.running.values()) {
      onOutput(
        Buffer.from("\nThe sandbox was shut down, with everything in it. The next command gets a new one.\n"),
        "stdout",
      );
      exit(KILLED);
    }
    this.running.clear();
    for (const { resolve } of this.killing.values()) resolve();
    await this.supervisor.exited;
  }
}
