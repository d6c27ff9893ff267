import type { FFIFunction, Library } from "bun:ffi";
import { Failure, toProblem } from "../protocol/problem.ts";
import { MACOS } from "./system.ts";

/** musl answers to glibc's name too. */
const LIBRARY = MACOS ? "libSystem.B.dylib" : "libc.so.6";

/** Binds functions of the C library. `bun:ffi` loads only now, so that importing this costs nothing. */
export function bindLibc<Functions extends Record<string, FFIFunction>>(
  functions: Functions,
): Library<Functions>["symbols"] {
  try {
    return (require("bun:ffi") as typeof import("bun:ffi")).dlopen(LIBRARY, functions).symbols;
  } catch (error) {
    throw lackOfJit(error) ?? error;
  }
}

/** Bun reserves a gigabyte for its JIT, and goes without one if it cannot. It can then load no library. */
export function lackOfJit(error: unknown): Failure | undefined {
  if (!toProblem(error).message.includes("requires the JIT")) return undefined;
  return new Failure("Bun's JIT is off, as happens under a low `ulimit -d`, and this build of Chanto needs it.", {
    fix: "Raise the limit, or start Chanto with BUN_JSC_jitMemoryReservationSize=67108864.",
  });
}
