import { Failure } from "../protocol/problem.ts";

export interface RipgrepRun {
  cwd: string;
  /** What ends each record of output. */
  separator: "\0" | "\n";
  signal?: AbortSignal;
  /** Return false to stop the search. */
  onRecord(record: string): boolean;
}

const TIMEOUT_SECS = 60;

async function executable(): Promise<string> {
  // The compiler folds this name for its target and embeds that one file.
  const file = await import(
    `@vscode/ripgrep-${process.platform}-${process.arch}/bin/rg${process.platform === "win32" ? ".exe" : ""}`,
    { with: { type: "file" } }
  );
  return file.default;
}

let inMemory: string | undefined;

async function start<Child>(spawn: (program: string) => Child): Promise<Child> {
  const embedded = await executable();
  try {
    return spawn(inMemory ?? embedded);
  } catch (error) {
    if (process.platform !== "linux") throw error;
    const { runnableCopy } = await import("./linux.ts");
    inMemory ??= runnableCopy(embedded);
    return spawn(inMemory);
  }
}

/** Runs the embedded ripgrep and hands over its output as it comes. Files that cannot be read are passed over. */
export async function ripgrep(args: string[], { cwd, separator, signal, onRecord }: RipgrepRun): Promise<void> {
  const child = await start((program) =>
    Bun.spawn([program, "--no-config", "--no-messages", ...args], {
      cwd,
      stdin: "ignore",
      stderr: "pipe",
      windowsHide: true,
      signal,
      timeout: TIMEOUT_SECS * 1000,
    }),
  );
  const errors = child.stderr.text();
  const decoder = new TextDecoder();
  let rest = "";
  try {
    for await (const chunk of child.stdout) {
      const records = (rest + decoder.decode(chunk, { stream: true })).split(separator);
      rest = records.pop() ?? "";
      if (!records.every((record) => onRecord(record))) return;
    }
    await child.exited;
  } finally {
    child.kill();
  }
  signal?.throwIfAborted();
  if (child.signalCode) {
    throw new Failure(`The search was stopped after ${TIMEOUT_SECS} seconds.`, { fix: "Search a smaller folder." });
  }
  const complaint = (await errors).trim();
  if (child.exitCode === 2 && complaint) {
    throw new Failure(complaint, { fix: "Correct the pattern, glob or type. Escape a literal ( [ { or . with \\." });
  }
}
