import { UsageFailure } from "../../protocol/problem.ts";
import type { Flag } from "../flag.ts";
import {
  agentTable,
  existingFolder,
  override,
  serverTable,
  setting,
  settingsSource,
  teamSize,
  toolList,
} from "../values.ts";
import { field, on, settingSources, switchSetting } from "./effects.ts";

export const settings: Flag[] = [
  { names: ["profile"], value: "name", summary: "Apply a [profiles.<name>] table", apply: setting("profile") },
  {
    names: ["settings"],
    value: "file|json",
    completes: "file",
    summary: "Extra settings: JSON in Claude Code's keys, or a .toml file in Chanto's",
    apply: field("settings", settingsSource),
  },
  {
    names: ["setting-sources"],
    value: "a,b",
    summary: "Which of the user, project and local settings to load",
    apply: field("settingSources", settingSources),
  },
  {
    names: ["mcp-config"],
    value: "file|json",
    takes: "list",
    completes: "file",
    summary: "Add MCP servers for this run",
    apply({ launch }, given) {
      launch.mcpServers = { ...launch.mcpServers, ...serverTable(given) };
    },
  },
  {
    names: ["strict-mcp-config"],
    summary: "Use no MCP servers but those from --mcp-config",
    apply: field("strictMcpConfig", on),
  },
  {
    names: ["plugin-dir"],
    value: "folder",
    takes: "many",
    completes: "folder",
    summary: "Load a plugin, or a folder of them, for this run",
    apply({ launch }, path) {
      launch.pluginDirs = [...(launch.pluginDirs ?? []), existingFolder(path)];
    },
  },
  {
    names: ["agent"],
    value: "name",
    summary: "Have an agent definition drive the session",
    apply: field("agent", String),
  },
  {
    names: ["agents"],
    value: "json|file|n",
    completes: "file",
    summary: "Define agents by name, each with a description and a prompt; a number is a team's size",
    apply: (plan, value) =>
      (/^[\d.-]+$/.test(value) ? setting("team.agents", teamSize) : field("agents", agentTable))(plan, value),
  },
  { names: ["init"], summary: "Run the Setup hooks first", apply: field("setup", () => "init") },
  {
    names: ["init-only"],
    summary: "Run the Setup and SessionStart hooks, then quit",
    apply: ({ launch }) => Object.assign(launch, { setup: "init", initOnly: true }),
  },
  {
    names: ["maintenance"],
    summary: "Run the Setup hooks for maintenance first",
    apply: field("setup", () => "maintenance"),
  },
  {
    names: ["verify"],
    summary: "Run the project's checks before an answer counts as done",
    apply: switchSetting("guardrails.enabled", true),
  },
  {
    names: ["verify-full"],
    summary: "Verify with all tests, not only the related ones",
    apply: switchSetting("guardrails", { enabled: true, scope: "full" }),
  },
  {
    names: ["no-verify"],
    summary: "Do not verify, whatever the settings say",
    apply: switchSetting("guardrails.enabled", false),
  },
  {
    names: ["outcome"],
    summary: "Run the prompt as /outcome: agree on criteria, build to them, and report",
    apply({ launch, command }) {
      if (command) throw new UsageFailure(`it cannot go with ${command.name}.`);
      if (!launch.prompt?.trim()) throw new UsageFailure('say what you want, as in chanto --outcome "add CSV import".');
      launch.prompt = `/outcome ${launch.prompt}`;
    },
  },
  {
    names: ["no-lessons"],
    summary: "Collect no evidence for lessons",
    apply: (plan) => override(plan, "learning.enabled", false),
  },
  {
    names: ["ide"],
    summary: "Connect on start to the editor that has this project open",
    apply: (plan) => override(plan, "ide.connect", "always"),
  },
  {
    names: ["bare"],
    summary: "Load no instruction files or extensions; offer Bash, Read and Edit",
    apply: field("bare", on),
  },
  {
    names: ["safe-mode"],
    summary: "Load no instruction files, extensions or customizations",
    apply: field("safeMode", on),
  },
  {
    names: ["debug", "d"],
    value: "filter",
    takes: "optional",
    looksLike: /^(api|tools|hooks|mcp|!\w+|!?\w+(,!?\w+)+)$/,
    summary: "Copy the log to stderr; a filter such as api or !tools narrows it",
    apply: ({ launch }, filter) => Object.assign(launch, { debug: true, debugFilter: toolList(filter) }),
  },
];
