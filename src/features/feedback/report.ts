import { mkdirSync, writeFileSync } from "node:fs";
import { release } from "node:os";
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { git } from "../../platform/git.ts";
import { chantoHome, withTilde } from "../../platform/paths.ts";
import { VERSION } from "../../platform/version.ts";
import { isObject, type JsonObject, mapStrings } from "../../protocol/json.ts";
import { Failure, toProblem, UsageFailure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { logFiles, tailOf } from "../logs/files.ts";
import { verboseUntil } from "../logs/verbose-switch.ts";
import { chosenModel } from "../models/choice.ts";
import { describeSandbox } from "../sandbox/state.ts";
import { outwardText } from "../secrets/outward.ts";

const MOST_WARNINGS = 20;
const LOG_DAYS = 2;
const LOG_BYTES = 1e6;

export async function saveReport({ agent, args, ask, show }: CommandContext): Promise<void> {
  if (!args && !agent.runtime.attends("input")) throw new UsageFailure("Usage: /feedback <what happened>");
  const text = args || (await ask({ kind: "input", title: "What happened, and what did you expect?" }))?.trim();
  if (!text) return show("No report was made.");

  const report = await reportOf(text, agent);
  show({ kind: "text", text: report });
  const title = "Save this report? Nothing is sent.";
  if (!(await ask({ kind: "confirm", title, yes: "Save", no: "Discard", unattended: true })))
    return show("The report was discarded.");
  show({ kind: "text", tone: "success", text: `Saved in ${withTilde(write(report))}. Nothing was sent.` });
  if (!verboseUntil())
    show({ kind: "text", tone: "dim", text: "For a fuller report, type /diagnostics on and make it happen again." });
}

/** Holds no prompt, reply, file or server address. */
async function reportOf(text: string, agent: Agent): Promise<string> {
  const { runtime } = agent;
  const { launch, root } = runtime.config;
  const model = chosenModel(agent);
  const clean = outwardText(agent);
  const [sandbox, gitVersion, warnings] = await Promise.all([
    describeSandbox(runtime),
    git(root, ["--version"]).then(String, () => "no git"),
    latestWarnings(clean),
  ]);
  const facts = {
    Versions: `Chanto ${VERSION}, Bun ${Bun.version}, ${gitVersion.trim()}`,
    System: `${process.platform}-${process.arch} ${release()}`,
    Interface: [launch.frontend, process.env.TERM_PROGRAM, process.env.TERM].filter(Boolean).join(", "),
    Model: model ? `${model.provider}/${model.name} (${model.server.endpoint.kind} wire)` : "none",
    Mode: runtime.status.mode,
    Sandbox: sandbox,
    Session: runtime.status.sessionId,
  };
  const list = Object.entries(facts).map(([name, value]) => `- ${name}: ${value}`);
  const head = clean(["# Chanto report", text, "## Set-up", list.join("\n")].join("\n\n"));
  return `${head}\n\n## Latest warnings in the log\n\n${warnings.map((line) => `    ${line}`).join("\n") || "None."}\n`;
}

async function latestWarnings(clean: (text: string) => string): Promise<string[]> {
  const files = logFiles().slice(-LOG_DAYS);
  const lines = (await Promise.all(files.map((file) => tailOf(file, LOG_BYTES)))).flat();
  return lines
    .filter((line) => /"level":"(warning|error)"/.test(line))
    .flatMap((line) => Bun.JSONL.parseChunk(line).values)
    .slice(-MOST_WARNINGS)
    .filter(isObject)
    .map((record) => lineOf(mapStrings(record, clean)));
}

function lineOf({ time, session, level, event, ...rest }: JsonObject): string {
  const fields = Object.entries(rest).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return [String(time).slice(5, 19), String(session).slice(0, 8), level, event, ...fields].join(" ");
}

function write(report: string): string {
  const folder = join(chantoHome(), "feedback");
  const path = join(folder, `${new Date().toISOString().replace(/[:.]/g, "-")}.md`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(path, report, { mode: 0o600, flag: "wx" });
    return path;
  } catch (error) {
    throw new Failure(`Could not save the report: ${toProblem(error).message}`, { fix: "Copy it from above." });
  }
}
