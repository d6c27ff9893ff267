import { fstatSync, writeSync } from "node:fs";

// These use the descriptors directly: merely touching `process.stdout` loads all of Node's streams.

const STDOUT = 1;
const STDERR = 2;

const readerGone = new AbortController();

/** Aborted once nothing reads stdout any more, as after `| head`. */
export const stdoutClosed: AbortSignal = readerGone.signal;

export function writeOut(text: string | Uint8Array): void {
  if (!writeAll(STDOUT, text)) readerGone.abort();
}

export function writeErr(text: string): void {
  writeAll(STDERR, text);
}

/** Whether a line written to both streams would show up twice. */
export function stderrIsStdout(): boolean {
  const [out, err] = [fstatSync(STDOUT), fstatSync(STDERR)];
  return out.dev === err.dev && out.ino === err.ino;
}

/** Waits for a slow reader, so nothing is left in a buffer at exit. False if the reader has gone. */
function writeAll(descriptor: number, text: string | Uint8Array): boolean {
  const bytes = typeof text === "string" ? Buffer.from(text) : text;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EPIPE" || code === "EOF" || code === "EIO" || code === "ECONNRESET") return false;
      if (code !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
  return true;
}
