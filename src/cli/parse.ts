import { type ArgsDef, parseArgs } from "citty";
import { isOn } from "../config/environment.ts";
import { printable } from "../platform/text.ts";
import type { Launch } from "../protocol/launch.ts";
import { toProblem, UsageFailure } from "../protocol/problem.ts";
import { dashed, type Flag, type Plan } from "./flag.ts";
import { FLAGS } from "./flags.ts";
import { scan } from "./scan.ts";
import { isSubcommand } from "./subcommands.ts";

/** Throws a `UsageFailure` for a command line that cannot be understood. */
export async function parse(words: readonly string[]): Promise<Plan> {
  const { given, positionals, command } = await scan(words, FLAGS, isSubcommand);
  const prompt = positionals.join(" ") || undefined;
  const plan: Plan = { launch: { cwd: process.cwd(), frontend: "print", attends: [], overrides: {}, prompt }, command };
  for (const flag of FLAGS) {
    const values = given.get(flag);
    if (!values) continue;
    try {
      for (const value of flag.takes === "list" || flag.takes === "many" ? values : [singleValue(flag, values)])
        flag.apply(plan, value);
    } catch (error) {
      throw new UsageFailure(`${dashed(flag.names[0])}: ${printable(toProblem(error).message)}`);
    }
  }
  plan.launch.safeMode ||= isOn("CLAUDE_CODE_SAFE_MODE");
  plan.launch.restricted ||= isOn("CLAUDE_CODE_RESTRICTED");
  plan.launch.debug ||= process.env.CHANTO_LOG?.toLowerCase() === "debug";
  if (command && asksForHelp(command.words))
    plan.report = async () => (await import("./help.ts")).commandHelp(command.name);
  checkConflicts(plan.launch);
  return plan;
}

/** The last value given, which must be one of the flag's choices if it has any. */
function singleValue({ names: [name], choices, synonyms = {} }: Flag, values: string[]): string {
  if (values.length === 0) return "";
  const definition: ArgsDef = { [name]: choices ? { type: "enum", options: [...choices] } : { type: "string" } };
  const words = values.map((value) => `--${name}=${Object.hasOwn(synonyms, value) ? synonyms[value] : value}`);
  return String(parseArgs(words, definition)[name]);
}

/** What follows "--" may be another program's command line. */
function asksForHelp(words: string[]): boolean {
  return words.find((word) => ["--", "--help", "-h"].includes(word))?.includes("h") ?? false;
}

function checkConflicts({ sessionId, continueLatest, resume, forkSession, fromPr }: Launch): void {
  const resumes = continueLatest || resume !== undefined || fromPr !== undefined;
  if (sessionId && resumes && !forkSession)
    throw new UsageFailure("--session-id names a new session, so it cannot go with -c or -r.", {
      fix: "Add --fork-session to give a copy this id.",
    });
  if (forkSession && !resumes) throw new UsageFailure("--fork-session needs -c or -r to say which session to copy.");
}
