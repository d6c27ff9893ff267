import type { Config, Scope } from "../../config/config.ts";
import { loadConfig } from "../../config/load.ts";
import { chantoHome, withTilde } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { askForTrust } from "../trust/ask.ts";
import { agentsCommand } from "./agents-command.ts";
import { checkCommand } from "./check.ts";
import CUSTOMIZE from "./customize-prompt.md" with { type: "text" };
import INIT from "./init-prompt.md" with { type: "text" };
import { skillDoctorCommand, skillsCommand, toolsCommand } from "./listings.ts";
import { inventory } from "./problems.ts";

/** As Claude Code's `ConfigChange` hook names them. */
const CHANGE_SOURCES: Partial<Record<Scope, string>> = {
  user: "user_settings",
  project: "project_settings",
  local: "local_settings",
  managed: "policy_settings",
};

const PLACES = [
  ["Instructions", "AGENTS.md", "/init"],
  ["Skills", "skills/<name>/SKILL.md", "/skills"],
  ["Commands", "commands/<name>.md", "/skills"],
  ["Agents", "agents/<name>.md", "/agents"],
  ["Output styles", "output-styles/<name>.md", "/output-style"],
  ["Settings, hooks, MCP servers", "config.toml", "/config"],
];

/** The settings files that differ. With none, what is being reloaded is the files beside them. */
function changes(before: Config, after: Config): { source: string; file_path?: string }[] {
  const valuesIn = ({ layers }: Config, file: string): unknown => layers.find(({ origin }) => origin === file)?.values;
  const files = new Map(
    [...before.layers, ...after.layers].map(({ origin, scope }) => [origin, CHANGE_SOURCES[scope]]),
  );
  const changed = [...files].flatMap(([file, source]) =>
    source && !Bun.deepEquals(valuesIn(before, file), valuesIn(after, file)) ? [{ source, file_path: file }] : [],
  );
  return changed.length > 0 ? changed : [{ source: "skills" }];
}

const reload: Command = {
  name: "reload",
  summary: "Read the settings, instructions and extensions again",
  async run({ session, agent, turn, show }) {
    const before = session.runtime.config;
    const pending = changes(before, await loadConfig(before.launch));
    // An administrator's change cannot be refused.
    const binding = pending.some(({ source }) => source === CHANGE_SOURCES.managed);
    for (const change of pending) {
      const objection = await agent.announce("ConfigChange", change);
      if (objection !== undefined && !binding) throw new Failure(`A hook refused the reload: ${objection}`);
    }
    await session.reconfigure();
    await askForTrust(session, turn.signal);
    show(`Reloaded: ${inventory(session.runtime.config)}.`);
  },
};

const customize: Command = {
  name: "customize",
  args: "[what you want]",
  summary: "Show where extensions go, or have the model write one",
  subcommand: { converses: true },
  async run(context) {
    const { session, agent, args, fromShell, show } = context;
    const home = withTilde(chantoHome());
    if (!args) {
      const title = `In ${home} for every project, or in .chanto for this one (AGENTS.md goes at its top)`;
      show({ kind: "table", title, columns: ["What", "File", "See"], rows: PLACES });
      show(`Loaded now: ${inventory(agent.runtime.config)}.`);
      return show(`To have one written for you, type ${fromShell ? "chanto " : "/"}customize and what you want.`);
    }
    // A subcommand's session starts only when asked to.
    await session.start();
    const options = [
      { value: "the project's `.chanto/` folder", label: "This project", detail: ".chanto" },
      { value: "the user's own folder", label: "Every project", detail: home },
    ];
    const place = (await context.ask({ kind: "select", title: "Where should it apply?", options }))?.values[0];
    if (!place && session.runtime.attends("select")) return show("Nothing was changed.");
    const chosen = place ? ` The user wants it in ${place}.` : "";
    await context.prompt(`${CUSTOMIZE}\nThe user's own folder is ${home}.${chosen}\n\nThe wish: ${args}`, {
      mentions: args,
    });
    if (!context.turn.signal.aborted) await checkCommand.run(context);
  },
};

const init: Command = {
  name: "init",
  args: "[what to stress]",
  summary: "Write or improve this project's AGENTS.md",
  run: ({ args, prompt }) => prompt(args ? `${INIT}\nThe user adds: ${args}` : INIT, { mentions: args }),
};

export const commands: Command[] = [
  skillsCommand,
  agentsCommand,
  toolsCommand,
  skillDoctorCommand,
  reload,
  customize,
  init,
  checkCommand,
];
