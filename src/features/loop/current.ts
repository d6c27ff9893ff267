import type { Loop } from "./loop.ts";

/** For `runtime.use`: a session has one loop at most. */
export const current = (): { loop?: Loop } => ({});
