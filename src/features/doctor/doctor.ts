import { loadConfig } from "../../config/load.ts";
import { readLogins } from "../../models/logins.ts";
import { plural } from "../../platform/text.ts";
import { VERSION } from "../../platform/version.ts";
import { mapStrings } from "../../protocol/json.ts";
import { Failure, type Problem, toProblem, UsageFailure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { Redactor } from "../../workspace/secrets/redactor.ts";
import { outwardText, scrubber } from "../secrets/outward.ts";
import { checkExtensions, checkMcp } from "./extensions.ts";
import { type Check, error } from "./finding.ts";
import { checkModels } from "./models.ts";
import { type Report, reportView } from "./report.ts";
import { checkSettings, settingsInForce } from "./settings.ts";
import { checkDatabase, checkHome } from "./storage.ts";
import { checkGit, checkSandbox, checkSearch, checkShell, checkVoice } from "./system.ts";

const OF_SETTINGS: Record<string, Check> = {
  Settings: checkSettings,
  Model: checkModels,
  MCP: checkMcp,
  Extensions: checkExtensions,
  Sandbox: checkSandbox,
  Voice: checkVoice,
};

const OF_MACHINE: Record<string, Check> = {
  Shell: checkShell,
  Search: checkSearch,
  Git: checkGit,
  Home: checkHome,
  Database: checkDatabase,
};

export async function doctor(context: CommandContext): Promise<void> {
  const { session, agent, turn, args, show } = context;
  if (args && args !== "--json") throw new UsageFailure(`doctor takes only --json, not ${args}.`);
  const fault = await settingsFault(context);
  const checks = Object.entries({ ...(fault ? withoutSettings(fault) : OF_SETTINGS), ...OF_MACHINE });
  if (!args) agent.emit({ type: "activity", text: "Checking" });
  const found = await Promise.all(checks.map(([name, check]) => run(name, check, context)));
  if (!args) agent.emit({ type: "activity", text: null });
  turn.signal.throwIfAborted();

  const findings = found.flat();
  const errors = findings.filter(({ status }) => status === "error").length;
  const report: Report = mapStrings(
    {
      ok: errors === 0,
      version: VERSION,
      platform: `${process.platform}-${process.arch}`,
      findings,
      settings: fault ? [] : settingsInForce(session.runtime.config),
    },
    // The session's own redaction needs the files that could not be read.
    fault ? scrubber((text) => new Redactor().redact(text)) : outwardText(agent),
  );
  show(args ? { kind: "code", language: "json", text: JSON.stringify(report, null, 2) } : reportView(report));
  if (errors > 0) throw new Failure(`${plural(errors, "problem")} to fix.`);
}

/** What would stop a new session from starting. The files may have changed since this one did. */
async function settingsFault({ session }: CommandContext): Promise<Problem | undefined> {
  try {
    await loadConfig(session.runtime.config.launch);
    readLogins();
    return undefined;
  } catch (cause) {
    const { message, fix = "Correct it, then check again." } = toProblem(cause);
    return { message, fix };
  }
}

/** With part of the settings missing, a key could go to the wrong server or a forbidden program could start. */
function withoutSettings(fault: Problem): Record<string, Check> {
  const skip: Check = () => [{ status: "skipped", message: "not checked until the settings load" }];
  const skipped = Object.fromEntries(Object.keys(OF_SETTINGS).map((name) => [name, skip]));
  return { ...skipped, Settings: () => [error(fault)] };
}

async function run(name: string, check: Check, context: CommandContext): Promise<Report["findings"]> {
  try {
    return (await check(context)).map((finding) => ({ check: name, ...finding }));
  } catch (cause) {
    return [{ check: name, ...error(toProblem(cause)) }];
  }
}
