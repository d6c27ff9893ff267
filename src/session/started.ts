import type { Session } from "./session.ts";

/** For `runtime.use`: how a tool or a policy reaches the session. A subcommand's starts only when asked to. */
export const started = (): { session?: Session } => ({});
