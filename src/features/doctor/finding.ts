import type { Problem } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";

/** An error stops Chanto, or a part that the user has set up, from working. A warning does not. */
export interface Finding {
  status: "ok" | "skipped" | "warning" | "error";
  message: string;
  fix?: string;
}

/** A `Failure` that it throws becomes an error. */
export type Check = (context: CommandContext) => Finding[] | Promise<Finding[]>;

/** How long a check waits for a server or a program. */
export const WAIT_MS = 4000;

export function ok(message: string): Finding {
  return { status: "ok", message };
}

export function warning({ message, fix }: Problem): Finding {
  return { status: "warning", message, fix };
}

export function error({ message, fix }: Problem): Finding {
  return { status: "error", message, fix };
}
