import { UsageFailure } from "../../protocol/problem.ts";

const MAX_AIM_CHARS = 20_000;

/** "stop" and "stop 3fa2" are orders. "stop the crash on start" is work to do. */
export function orderIn(args: string, verbs: readonly string[]): { verb: string; id?: string } | undefined {
  const [, word = "", id] = /^([a-z]+)(?:\s+([\da-f]{1,8}))?$/.exec(args.trim().toLowerCase()) ?? [];
  return verbs.includes(word) ? { verb: word, id } : undefined;
}

/** Whether it may run beside a turn. `verbs` must be orders that the command knows, or work would start there. */
export function actsAtOnce(args: string, verbs: readonly string[]): boolean {
  return args === "" || orderIn(args, verbs) !== undefined;
}

/** What the user wants done. `example` is a whole command. */
export function aimIn(args: string, example: string): string {
  const aim = args.trim().replace(/^"([^"]*)"$/, "$1");
  if (!aim.trim()) throw new UsageFailure("Say what should be done.", { fix: `As in: ${example}` });
  if (aim.length > MAX_AIM_CHARS)
    throw new UsageFailure(`That is over ${MAX_AIM_CHARS} characters.`, { fix: "Put it in a file, and name that." });
  return aim;
}
