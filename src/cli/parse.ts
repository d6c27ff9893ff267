import { type ArgsDef, parseArgs } from "citty";
import { isOn } from "../config/environment.ts";
import { printable } from "../platform/text.ts";
import type { Launch } from "../protocol/launch.ts";
import { toProblem, UsageFailure } from "../protocol/problem.ts";
import { dashed, isRepeatable, type Plan } from "./flag.ts";
import { FLAGS } from "./flags.ts";
import { type Scanned, scan } from "./scan.ts";
import { SERVERS } from "./servers.ts";
import { subcommandNamed } from "./subcommands.ts";

/** Throws a `UsageFailure` for a command line that cannot be understood. */
export async function parse(words: readonly string[]): Promise<Plan> {
  const { given, positionals, command } = await scan(words, FLAGS, subcommandNamed);
  const prompt = positionals.join(" ") || undefined;
  const plan: Plan = { launch: { cwd: process.cwd(), frontend: "print", attends: [], overrides: {}, prompt }, command };
  const chosen = singleValues(given);
  for (const flag of FLAGS) {
    const values = given.get(flag);
    if (!values) continue;
    try {
      for (const value of isRepeatable(flag) ? values : [String(chosen[flag.names[0]] ?? "")]) flag.apply(plan, value);
    } catch (error) {
      throw new UsageFailure(`${dashed(flag.names[0])}: ${toProblem(error).message}`);
    }
  }
  plan.launch.safeMode ||= isOn("CLAUDE_CODE_SAFE_MODE");
  plan.launch.restricted ||= isOn("CLAUDE_CODE_RESTRICTED");
  plan.launch.debug ||= process.env.CHANTO_LOG?.toLowerCase() === "debug";
  if (command && asksForHelp(command.words))
    plan.report = async () => (await import("./help.ts")).commandHelp(command.name);
  // An editor's terminal login can only add arguments to the command that starts its agent.
  if (command?.name === "acp" && command.words.join() === "setup") plan.command = { name: "setup", words: [] };
  if (!plan.report) checkServer(plan);
  if (command?.converses && (plan.frontend === "print" || plan.launch.outputFormat)) {
    plan.launch.prompt = `/${command.name} ${command.words.join(" ")}`;
    plan.command = undefined;
  }
  checkConflicts(plan.launch);
  checkPrinting(plan);
  checkBackground(plan);
  return plan;
}

/** The last value of each flag that takes one, checked against its choices. */
function singleValues(given: Scanned["given"]): Record<string, unknown> {
  const definitions: ArgsDef = {};
  const words: string[] = [];
  for (const [flag, values] of given) {
    if (!flag.value || isRepeatable(flag)) continue;
    const { names, choices, synonyms = {} } = flag;
    definitions[names[0]] = choices ? { type: "enum", options: [...choices] } : { type: "string" };
    words.push(...values.map((value) => `--${names[0]}=${Object.hasOwn(synonyms, value) ? synonyms[value] : value}`));
  }
  try {
    return parseArgs(words, definitions);
  } catch (error) {
    throw new UsageFailure(printable(toProblem(error).message));
  }
}

/** What follows "--" may be another program's command line. */
function asksForHelp(words: string[]): boolean {
  return words.find((word) => ["--", "--help", "-h"].includes(word))?.includes("h") ?? false;
}

function checkServer({ launch, command, frontend, listen }: Plan): void {
  const server = SERVERS.find(({ name }) => name === command?.name);
  if (listen && server?.frontend !== "http")
    throw new UsageFailure("--host, --port, --allow-host, --runs and --no-open are for chanto serve and chanto web.");
  if (!server) return;
  const { continueLatest, resume, fromPr, sessionId, worktree, title, outputFormat, initOnly } = launch;
  if (command?.words.length)
    throw new UsageFailure(`chanto ${server.name} does not take "${command.words[0]}".`, {
      fix: "To start with a prompt, put all of it in quotes.",
    });
  if (
    frontend ||
    outputFormat ||
    initOnly ||
    continueLatest ||
    (resume ?? fromPr ?? sessionId ?? title ?? worktree) !== undefined
  )
    throw new UsageFailure(`chanto ${server.name} opens the sessions that its clients ask for.`, {
      fix: "Leave out the flags that choose one session or its output, such as -p, -c, -r and --worktree.",
    });
}

function checkPrinting({ launch, frontend }: Plan): void {
  const streams = launch.inputFormat === "stream-json";
  if (streams && launch.outputFormat !== "stream-json")
    throw new UsageFailure("--input-format stream-json needs --output-format stream-json.");
  if (streams && launch.prompt)
    throw new UsageFailure("--input-format stream-json takes no prompt argument.", {
      fix: "Send the prompt as a line on stdin.",
    });
  if (launch.replayUserMessages && !streams)
    throw new UsageFailure("--replay-user-messages needs --input-format stream-json.");
  if (launch.permissionPromptTool === "stdio" && !streams)
    throw new UsageFailure("--permission-prompt-tool stdio needs --input-format stream-json.");
  if (frontend === "plain" && (streams || launch.jsonSchema))
    throw new UsageFailure(
      `${streams ? "--input-format" : "--json-schema"} is for print mode, so it cannot go with --plain.`,
    );
}

function checkBackground({ launch, command, frontend }: Plan): void {
  if (command && !command.converses && launch.worktree !== undefined)
    throw new UsageFailure(`--worktree is for a session, so it cannot go with ${command.name}.`);
  if (command?.name !== "bg") return;
  if (launch.continueLatest || launch.resume !== undefined || launch.fromPr)
    throw new UsageFailure("--bg starts a new conversation.", { fix: "Resume the session, then use /background." });
  if (frontend === "print" || launch.outputFormat || launch.ephemeral)
    throw new UsageFailure("--bg cannot go with -p, --output-format or --no-session-persistence.");
}

function checkConflicts({ sessionId, continueLatest, resume, resumeAt, forkSession, fromPr }: Launch): void {
  const resumes = continueLatest || resume !== undefined || fromPr !== undefined;
  if (sessionId && resumes && !forkSession)
    throw new UsageFailure("--session-id names a new session, so it cannot go with -c or -r.", {
      fix: "Add --fork-session to give a copy this id.",
    });
  if (resumeAt && !resumes) throw new UsageFailure("--resume-session-at needs -c or -r to say which session.");
  if (forkSession && !resumes) throw new UsageFailure("--fork-session needs -c or -r to say which session to copy.");
}
