import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { Failure, toProblem } from "../protocol/problem.ts";
import { decode, type TextFile } from "./encoding.ts";

/** The largest file that is held in memory whole, unless its kind has a limit of its own. */
export const MAX_WHOLE_FILE_BYTES = 20_000_000;
/** For settings, themes, keybindings, manifests and the like. */
export const MAX_SETTINGS_BYTES = 2_000_000;
/** For a prompt that is piped in, or a file that a flag names. */
export const MAX_PROMPT_BYTES = 10_000_000;
const CHUNK_BYTES = 64 * 1024;

/** A file that is too large, or of the wrong kind. */
export class Unreadable extends Failure {
  constructor(
    path: string,
    readonly reason: string,
  ) {
    super(`Cannot read ${path}: ${reason}.`);
  }
}

/** Why reading failed, for a message that names the file itself. */
export function reasonOf(error: unknown): string {
  return error instanceof Unreadable ? error.reason : toProblem(error).message;
}

export interface ReadOptions {
  /** Waits for a pipe, as in `--mcp-config <(…)`. Only for a path that the user has just typed. */
  pipes?: boolean;
}

/** A whole file. A repository can hold a link to a pipe that never opens or a device that never ends. */
export function readLimited(path: string, maxBytes = MAX_WHOLE_FILE_BYTES, { pipes }: ReadOptions = {}): Buffer {
  const fd = openSync(path, constants.O_RDONLY | (pipes ? 0 : constants.O_NONBLOCK | constants.O_NOCTTY));
  try {
    const stats = fstatSync(fd);
    if (pipes ? stats.isDirectory() : !stats.isFile()) throw new Unreadable(path, "it is not a regular file");
    const chunks: Buffer[] = [];
    // Pipes and the files in /proc report no size, so what comes is counted too.
    for (let size = 0; Math.max(size, stats.size) <= maxBytes; ) {
      const chunk = Buffer.allocUnsafe(stats.size > size ? stats.size - size : CHUNK_BYTES);
      const count = readSync(fd, chunk);
      if (size === 0 && count === stats.size && stats.isFile()) return chunk.subarray(0, count);
      if (count === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(chunk.subarray(0, count)));
      size += count;
    }
    throw new Unreadable(path, `it is over ${sizeName(maxBytes)}`);
  } finally {
    closeSync(fd);
  }
}

/** A file that a person wrote, and how it was saved. */
export function readTextFile(path: string, maxBytes?: number, options?: ReadOptions): TextFile {
  const file = decode(readLimited(path, maxBytes, options));
  if (!file) throw new Unreadable(path, "it is not text; save it as UTF-8");
  return file;
}

export function readText(path: string, maxBytes?: number, options?: ReadOptions): string {
  return readTextFile(path, maxBytes, options).text;
}

/** Reads no more than `maxBytes` of a body, however long it is or however well it compresses. */
export async function readBody(response: Response, maxBytes: number): Promise<{ bytes: Buffer; truncated: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), truncated: size > maxBytes };
}

/** A body that is of no use in part. `what` starts the refusal. */
export async function wholeBody(response: Response, maxBytes: number, what: string): Promise<string> {
  const { bytes, truncated } = await readBody(response, maxBytes);
  if (truncated) throw new Failure(`${what} is over ${sizeName(maxBytes)}.`);
  return new TextDecoder().decode(bytes);
}

function sizeName(bytes: number): string {
  return bytes < 1e6 ? `${Math.round(bytes / 1024)} KB` : `${Math.round(bytes / 1e6)} MB`;
}
