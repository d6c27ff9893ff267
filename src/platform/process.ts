import { closeSync } from "node:fs";
import { openPipe } from "./pipe.ts";
import { APART, type ProcessTree, treeOf } from "./process-tree.ts";
import { launchable } from "./programs.ts";
import { WINDOWS } from "./system.ts";

export type Environment = Record<string, string | undefined>;
export type Stream = "stdout" | "stderr";

export interface ProcessOptions {
  cwd?: string;
  /** The whole environment. Chanto's own when absent. */
  env?: Environment;
  /** Without it, standard input is at its end from the start. */
  stdin?: string | Uint8Array;
  /** Makes standard output a pipe that the program can open again as `/dev/stdout`. */
  realPipe?: boolean;
  /** How long a kill waits for the program to end by itself. */
  graceMs?: number;
  /** On Windows, all that the program starts ends with Chanto. Elsewhere a janitor sees to that. */
  tethered?: boolean;
}

export interface Child {
  /**
   * The exit code, or 128 plus a signal's number. It comes once the program has exited and its output has been
   * delivered, even if something that it left running still holds the output open.
   */
  readonly exited: Promise<number>;
  /** Ends the program and its process group: by request first, then by force. */
  kill(): Promise<void>;
}

export type OutputListener = (chunk: Uint8Array, stream: Stream) => void;
export type StartProcess = (argv: string[], options: ProcessOptions, onOutput: OutputListener) => Child;

export interface RunOptions extends ProcessOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
  /** A program that writes more than this is killed. */
  maxBytes?: number;
}

export interface ProcessResult {
  exitCode: number;
  stdout: string;
  stderr: string;
  /** Why the program was killed, if it was. */
  killed?: "timeout" | "abort" | "overflow";
}

const DRAIN_MS = 25;
const KILL_GRACE_MS = 1000;
const KILL_POLL_MS = 10;
const LAST_WORDS_MS = 100;
const GROUP_CHECK_MS = 5000;
const DEFAULT_MAX_BYTES = 64 * 1024 * 1024;

/** Starts a program in a session of its own, so that it has no terminal to wait on. Throws if it cannot start. */
export function startProcess(
  argv: string[],
  options: Omit<ProcessOptions, "stdin"> & { stdin?: ProcessOptions["stdin"] | ReadableStream<Uint8Array> },
  onOutput: OutputListener,
): Child & { pid: number } {
  const { cwd, stdin } = options;
  const { argv: command, env } = launchable(argv, options.env, cwd);
  const pipe = options.realPipe && !WINDOWS ? openPipe() : undefined;
  let child: Bun.Subprocess<"ignore" | Uint8Array | ReadableStream<Uint8Array>, number | "pipe", "pipe">;
  try {
    const input = typeof stdin === "string" ? Buffer.from(stdin) : (stdin ?? "ignore");
    child = Bun.spawn(command, { cwd, env, stdin: input, stdout: pipe?.write ?? "pipe", stderr: "pipe", ...APART });
  } catch (error) {
    if (pipe) closeSync(pipe.read);
    throw error;
  } finally {
    if (pipe) closeSync(pipe.write);
  }
  const tree = treeOf(child, options.tethered);

  let listening = true;
  // Reading goes on after the exit, or a server that was left running would block or die at its next line.
  async function relay(source: ReadableStream<Uint8Array>, stream: Stream): Promise<void> {
    for await (const chunk of source) if (listening) onOutput(chunk, stream);
  }
  const stdout = pipe
    ? relay(Bun.file(pipe.read).stream(), "stdout").finally(() => closeSync(pipe.read))
    : relay(child.stdout as ReadableStream<Uint8Array>, "stdout");
  const closed = Promise.allSettled([stdout, relay(child.stderr, "stderr")]);

  const exited = child.exited.then(async (code) => {
    const drained = Promise.withResolvers<void>();
    // The immediate lets a busy event loop poll the pipes once more.
    const timer = setTimeout(() => setImmediate(() => setImmediate(drained.resolve)), DRAIN_MS);
    await Promise.race([closed, drained.promise]);
    clearTimeout(timer);
    listening = false;
    forgetWhenEmpty(tree);
    return code;
  });
  async function kill(): Promise<void> {
    await killTree(tree, options.graceMs ?? KILL_GRACE_MS, Promise.all([closed, exited]));
    await exited;
  }
  return { pid: child.pid, exited, kill };
}

/** Runs a program to its end, and gives what it wrote even if it had to be killed. Throws if it cannot start. */
export async function runProcess(argv: string[], options: RunOptions = {}): Promise<ProcessResult> {
  const { maxBytes = DEFAULT_MAX_BYTES } = options;
  const chunks: Record<Stream, Uint8Array[]> = { stdout: [], stderr: [] };
  let size = 0;
  const child = startProcess(argv, options, (chunk, stream) => {
    if (size > maxBytes) return;
    chunks[stream].push(chunk);
    size += chunk.length;
    if (size > maxBytes) void child.kill();
  });
  const { exitCode, killed } = await finish(child, options);
  return {
    exitCode,
    stdout: Buffer.concat(chunks.stdout).toString(),
    stderr: Buffer.concat(chunks.stderr).toString(),
    killed: size > maxBytes ? "overflow" : killed,
  };
}

/** Waits for a child, and kills it at the time-out or on abort. */
export async function finish(
  child: Child,
  { timeoutMs, signal }: Pick<RunOptions, "timeoutMs" | "signal">,
): Promise<Pick<ProcessResult, "exitCode" | "killed">> {
  const ending = await waitFor(child.exited, timeoutMs, signal);
  if (ending !== "done") await child.kill();
  return { exitCode: await child.exited, killed: ending === "done" ? undefined : ending };
}

/** Says which comes first, and leaves no timer or listener behind. */
export async function waitFor(
  event: Promise<unknown>,
  timeoutMs?: number,
  signal?: AbortSignal,
): Promise<"done" | "timeout" | "abort"> {
  if (signal?.aborted) return "abort";
  const { promise, resolve, reject } = Promise.withResolvers<"done" | "timeout" | "abort">();
  const timer = timeoutMs === undefined ? undefined : setTimeout(resolve, timeoutMs, "timeout");
  const abort = (): void => resolve("abort");
  signal?.addEventListener("abort", abort);
  event.then(() => resolve("done"), reject);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

async function killTree(tree: ProcessTree, graceMs: number, silent: Promise<unknown>): Promise<void> {
  if (!tree.signal("SIGTERM")) return;
  let deadline = performance.now() + graceMs;
  // Where nothing reaps orphans, as in many containers, a group of dead processes never goes away.
  void silent.then(() => {
    deadline = Math.min(deadline, performance.now() + LAST_WORDS_MS);
  });
  while (tree.signal(0) && performance.now() < deadline) await Bun.sleep(KILL_POLL_MS);
  tree.signal("SIGKILL");
}

function forgetWhenEmpty(tree: ProcessTree): void {
  if (tree.signal(0)) setTimeout(forgetWhenEmpty, GROUP_CHECK_MS, tree).unref();
}
