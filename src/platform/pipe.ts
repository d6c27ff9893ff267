import { Failure } from "../protocol/problem.ts";
import { bindLibc } from "./libc.ts";

let pipe: ((ends: Int32Array) => number) | undefined;

/** Opens a real pipe. What `Bun.spawn` calls a pipe is a socket, on which `echo >/dev/stderr` fails. */
export function openPipe(): { read: number; write: number } {
  pipe ??= bindLibc({ pipe: { args: ["ptr"], returns: "int" } }).pipe;
  const ends = new Int32Array(2);
  if (pipe(ends) !== 0) throw new Failure("Too many files are open to start another command.");
  const [read = -1, write = -1] = ends;
  return { read, write };
}
