import { changesNothing } from "./analysis.ts";
import { analyze } from "./analyze.ts";

/** Whether a command is known to change nothing. With `cwd`, its patterns are matched against the files there. */
export function isReadOnlyCommand(command: string, cwd?: string): boolean {
  return changesNothing(analyze(command, cwd));
}
