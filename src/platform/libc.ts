import type { FFIFunction, Library } from "bun:ffi";
import { MACOS } from "./system.ts";

/** musl answers to glibc's name too. */
const LIBRARY = MACOS ? "libSystem.B.dylib" : "libc.so.6";

/** Binds functions of the C library. `bun:ffi` loads only now, so that importing this costs nothing. */
export function bindLibc<Functions extends Record<string, FFIFunction>>(
  functions: Functions,
): Library<Functions>["symbols"] {
  return (require("bun:ffi") as typeof import("bun:ffi")).dlopen(LIBRARY, functions).symbols;
}
