import { Failure } from "../protocol/problem.ts";

/** musl answers to glibc's name too. */
const LIBC = process.platform === "darwin" ? "libSystem.B.dylib" : "libc.so.6";

let pipe: ((ends: Int32Array) => number) | undefined;

/** Opens a real pipe. What `Bun.spawn` calls a pipe is a socket, on which `echo >/dev/stderr` fails. */
export function openPipe(): { read: number; write: number } {
  pipe ??= (require("bun:ffi") as typeof import("bun:ffi")).dlopen(LIBC, {
    pipe: { args: ["ptr"], returns: "int" },
  }).symbols.pipe;
  const ends = new Int32Array(2);
  if (pipe(ends) !== 0) throw new Failure("Too many files are open to start another command.");
  const [read = -1, write = -1] = ends;
  return { read, write };
}
