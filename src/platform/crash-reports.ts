import { bindLibc } from "./libc.ts";

/**
 * Stops Bun from sending the trace of a crash to bun.report. It looks at the C library's environment as it crashes,
 * which `process.env` does not write to. On Windows it looks at a copy made at start-up, which nothing can change.
 */
export function keepCrashesHere(): void {
  const { setenv } = bindLibc({ setenv: { args: ["buffer", "buffer", "int"], returns: "int" } });
  setenv(Buffer.from("BUN_ENABLE_CRASH_REPORTING\0"), Buffer.from("0\0"), 1);
}
