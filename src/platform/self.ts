import { join } from "node:path";

/** The command that starts Chanto again: this executable, or its entry module when running from source. */
export const SELF: string[] = Bun.isStandaloneExecutable
  ? [process.execPath]
  : [process.execPath, "--no-env-file", "--config=/dev/null", join(import.meta.dir, "../main.ts")];
