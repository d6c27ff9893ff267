import { loadConfig } from "../config/load.ts";
import { parseJsonTable } from "../config/read.ts";
import { VERSION_LINE } from "../platform/version.ts";
import { MODES } from "../protocol/call.ts";
import type { Launch } from "../protocol/launch.ts";
import { EFFORTS } from "../protocol/model.ts";
import { UsageFailure } from "../protocol/problem.ts";
import type { Flag, Plan } from "./flag.ts";
import {
  absolute,
  agentTable,
  amount,
  existingFolder,
  fileText,
  override,
  serverTable,
  setting,
  toolList,
  uuid,
  wholeNumber,
} from "./values.ts";

const SETTING_SOURCES = ["user", "project", "local"] as const;

/** For a flag that sets one field of the launch. */
function field<Key extends keyof Launch>(key: Key, read: (value: string) => Launch[Key]): Flag["apply"] {
  return ({ launch }, value) => {
    launch[key] = read(value);
  };
}

const on = (): boolean => true;

/** The first in the table wins. */
function useFrontend(name: Plan["frontend"]): Flag["apply"] {
  return (plan) => {
    plan.frontend ??= name;
  };
}

/** For a flag that prints something in place of running a session. */
function report(text: (launch: Launch, value: string) => Promise<string>): Flag["apply"] {
  return (plan, value) => {
    plan.report ??= (launch) => text(launch, value);
  };
}

function switchSetting(key: string, value: unknown): Flag["apply"] {
  return (plan) => override(plan, key, value);
}

function settingSources(value: string): Launch["settingSources"] {
  return toolList(value).map((name) => {
    const source = SETTING_SOURCES.find((known) => known === name);
    if (!source) throw new UsageFailure(`"${name}" is not one of ${SETTING_SOURCES.join(", ")}.`);
    return source;
  });
}

function appendToSystemPrompt({ launch }: Plan, text: string): void {
  launch.appendSystemPrompt = [launch.appendSystemPrompt, text].filter(Boolean).join("\n\n");
}

const output: Flag[] = [
  {
    names: ["print", "p"],
    summary: "Answer one prompt and exit; implied when stdout is not a terminal",
    apply: useFrontend("print"),
  },
  {
    names: ["output-format"],
    value: "format",
    choices: ["text", "json", "stream-json"],
    summary: "What print mode writes",
    apply: field("outputFormat", (format) => format as Launch["outputFormat"]),
  },
  {
    names: ["input-format"],
    value: "format",
    choices: ["text", "stream-json"],
    summary: "What print mode reads",
    apply: field("inputFormat", (format) => format as Launch["inputFormat"]),
  },
  {
    names: ["json-schema"],
    value: "json",
    summary: "Have print mode answer with JSON that fits this schema",
    apply: field("jsonSchema", parseJsonTable),
  },
  {
    names: ["json"],
    summary: "Short for --output-format stream-json",
    apply: field("outputFormat", () => "stream-json"),
  },
  {
    names: ["include-partial-messages"],
    summary: "Add each streamed piece of a reply to stream-json",
    apply: field("includePartialMessages", on),
  },
  {
    names: ["include-hook-events"],
    summary: "Add each hook's start and end to stream-json",
    apply: field("includeHookEvents", on),
  },
  {
    names: ["replay-user-messages"],
    summary: "Echo each stream-json message as its turn starts",
    apply: field("replayUserMessages", on),
  },
  {
    names: ["verbose"],
    summary: "Show each step on stderr; with json, print every event",
    apply: field("verbose", on),
  },
  {
    names: ["plain"],
    summary: "Use the line-based interface; piped input runs line by line",
    apply: useFrontend("plain"),
  },
  {
    names: ["inline"],
    summary: "Draw in the terminal's normal screen and keep its scrollback",
    apply: switchSetting("tui", "inline"),
  },
  { names: ["ax-screen-reader"], summary: "Run for a screen reader", apply: switchSetting("screen_reader", true) },
  { names: ["no-animations"], summary: "Keep spinners still", apply: switchSetting("animations", false) },
];

const model: Flag[] = [
  { names: ["model", "m"], value: "model", summary: "A model's name, or provider/model", apply: setting("model") },
  { names: ["provider"], value: "name", summary: "Who serves the model", apply: setting("provider") },
  { names: ["base-url"], value: "url", summary: "The model server's address", apply: setting("base_url") },
  {
    names: ["num-ctx"],
    value: "tokens",
    summary: "The context window to ask Ollama for",
    apply: setting("num_ctx", wholeNumber),
  },
  {
    names: ["effort"],
    value: "level",
    choices: EFFORTS,
    summary: "How hard the model thinks",
    apply: setting("effort"),
  },
  { names: ["no-think"], summary: "Turn reasoning off", apply: switchSetting("think", false) },
  {
    names: ["betas"],
    value: "name",
    takes: "list",
    summary: "Beta features to ask Anthropic's API for",
    apply({ launch }, names) {
      launch.betas = [...(launch.betas ?? []), ...toolList(names)];
    },
  },
  {
    names: ["fallback-model"],
    value: "a,b",
    summary: "Models to use when the first one fails",
    apply: setting("fallback_model"),
  },
  {
    names: ["max-turns"],
    value: "count",
    summary: "Most model replies in one turn",
    apply: setting("max_turns", wholeNumber),
  },
  {
    names: ["max-cost", "max-budget-usd"],
    value: "usd",
    summary: "The session's budget in US dollars, subagents included",
    apply: setting("spend.session_usd", amount),
  },
  {
    names: ["system-prompt"],
    value: "text",
    summary: "Replace the base instructions",
    apply: field("systemPrompt", String),
  },
  {
    names: ["system-prompt-file"],
    value: "file",
    completes: "file",
    summary: "Replace the base instructions with a file's text",
    apply: field("systemPrompt", fileText),
  },
  {
    names: ["append-system-prompt"],
    value: "text",
    summary: "Add to the end of the system prompt",
    apply: appendToSystemPrompt,
  },
  {
    names: ["append-system-prompt-file"],
    value: "file",
    completes: "file",
    summary: "Add a file's text to the end of the system prompt",
    apply: (plan, path) => appendToSystemPrompt(plan, fileText(path)),
  },
];

const permissions: Flag[] = [
  {
    names: ["full-auto"],
    summary: "Short for --mode auto --sandbox workspace-write",
    apply(plan) {
      override(plan, "mode", "auto");
      override(plan, "sandbox", { enabled: true, read_only: false });
    },
  },
  {
    names: ["mode", "permission-mode"],
    value: "mode",
    choices: MODES,
    synonyms: { manual: "default", bypass: "bypassPermissions" },
    summary: "What may run without asking",
    apply: setting("mode"),
  },
  {
    names: ["dangerously-skip-permissions", "yolo"],
    summary: "Run every call without asking; deny rules still hold",
    apply: switchSetting("mode", "bypassPermissions"),
  },
  {
    names: ["allow-dangerously-skip-permissions"],
    summary: "Let the session switch to bypassPermissions later",
    apply: field("allowBypass", on),
  },
  {
    names: ["allowed-tools", "allowedTools"],
    value: "rule",
    takes: "list",
    summary: "Add allow rules",
    apply: setting("permissions.allow", toolList),
  },
  {
    names: ["disallowed-tools", "disallowedTools"],
    value: "rule",
    takes: "list",
    summary: "Add deny rules",
    apply: setting("permissions.deny", toolList),
  },
  {
    names: ["tools"],
    value: "name",
    takes: "list",
    summary: 'The built-in tools to offer: names, "" for none, or default',
    apply({ launch }, names) {
      launch.tools = names === "default" ? undefined : [...(launch.tools ?? []), ...toolList(names)];
    },
  },
  {
    names: ["add-dir"],
    value: "folder",
    takes: "list",
    completes: "folder",
    summary: "Add folders to the workspace",
    apply: setting("permissions.additional_directories", (path) => [absolute(path)]),
  },
  {
    names: ["sandbox", "s"],
    value: "policy",
    choices: ["read-only", "workspace-write", "danger-full-access"],
    summary: "Where commands may write",
    apply: setting("sandbox", (policy) => ({
      enabled: policy !== "danger-full-access",
      read_only: policy === "read-only",
    })),
  },
  {
    names: ["quiet"],
    summary: "Hide the steps and ask for one short summary; starts in auto mode unless a flag above says otherwise",
    apply(plan) {
      const { mode, sandbox } = plan.launch.overrides;
      if (mode === undefined && sandbox === undefined) override(plan, "mode", "auto");
      override(plan, "optimize.quiet", true);
    },
  },
  { names: ["trust"], summary: "Trust this project's settings for this run", apply: field("trust", on) },
  {
    names: ["restricted"],
    summary: "No shell or web tools, no files outside the workspace, no user or project settings",
    apply: field("restricted", on),
  },
];

const sessions: Flag[] = [
  { names: ["continue", "c"], summary: "Continue this project's latest session", apply: field("continueLatest", on) },
  {
    names: ["resume", "r"],
    value: "id",
    takes: "optional",
    summary: "Resume a session by id or name, or pick one",
    apply: field("resume", String),
  },
  {
    names: ["resume-session-at"],
    value: "uuid",
    summary: "With -c or -r, keep the conversation only up to this message",
    apply: field("resumeAt", String),
  },
  { names: ["fork-session"], summary: "With -c or -r, work on a copy of the session", apply: field("forkSession", on) },
  {
    names: ["from-pr"],
    value: "pr",
    takes: "optional",
    summary: "Resume the session linked to a pull request",
    apply: field("fromPr", String),
  },
  { names: ["session-id"], value: "uuid", summary: "The new session's id", apply: field("sessionId", uuid) },
  { names: ["name", "n"], value: "title", summary: "Name the session", apply: field("title", String) },
  {
    names: ["worktree", "w"],
    value: "name",
    takes: "optional",
    looksLike: /^\S+$/,
    summary: "Work in a git worktree and branch of its own",
    apply: field("worktree", String),
  },
  {
    names: ["bg", "background"],
    summary: "Run the prompt in the background; chanto run --bg is the same",
    apply(plan) {
      if (plan.command?.converses) plan.command.words.unshift("--bg");
      plan.command ??= { name: "bg", words: plan.launch.prompt ? [plan.launch.prompt] : [] };
    },
  },
  { names: ["no-session-persistence"], summary: "Save nothing", apply: field("ephemeral", on) },
  {
    names: ["cwd", "C", "cd"],
    value: "folder",
    completes: "folder",
    summary: "Start in this folder",
    apply: field("cwd", absolute),
  },
];

const settings: Flag[] = [
  { names: ["profile"], value: "name", summary: "Apply a [profiles.<name>] table", apply: setting("profile") },
  {
    names: ["settings"],
    value: "file|json",
    completes: "file",
    summary: "Extra settings: JSON in Claude Code's keys, or a .toml file in Chanto's",
    apply: field("settings", (value) => (value.trimStart().startsWith("{") ? value : value && absolute(value))),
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
      (/^[\d.-]+$/.test(value) ? setting("team.agents", wholeNumber) : field("agents", agentTable))(plan, value),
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
    names: ["no-lessons"],
    summary: "Collect no evidence for lessons",
    apply: (plan) => override(plan, "learning.enabled", false),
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

const sdk: Flag[] = [
  {
    names: ["permission-prompt-tool"],
    value: "tool",
    summary: "Who answers approvals in print mode: an MCP tool, or stdio for control requests",
    apply: field("permissionPromptTool", String),
  },
  {
    names: ["permission-prompts"],
    value: "who",
    choices: ["host", "none"],
    summary: "Whether that tool is asked, or calls that need approval are denied",
    apply({ launch }, who) {
      if (who === "none") launch.permissionPromptTool = undefined;
    },
  },
  {
    names: ["max-thinking-tokens"],
    value: "count",
    summary: "0 turns reasoning off and any other count turns it on; --effort sets how much",
    apply: setting("think", (count) => count !== "0" && wholeNumber(count) > 0),
  },
  {
    names: ["thinking"],
    value: "mode",
    choices: ["adaptive", "enabled", "disabled"],
    summary: "Whether the model reasons first",
    apply: setting("think", (mode) => mode !== "disabled"),
  },
  {
    names: ["thinking-display"],
    value: "form",
    choices: ["summarized", "omitted"],
    summary: "Whether JSON output holds the reasoning's text",
    apply: field("omitThinking", (form) => form === "omitted"),
  },
  {
    names: ["managed-settings"],
    value: "json",
    summary: "Restrictions that no settings file can lift, in Claude Code's keys",
    apply: field("managedSettings", parseJsonTable),
  },
  {
    names: ["await-initialize"],
    summary: "Accepted: stream-json input always waits for its first line",
    apply() {},
  },
  {
    names: ["initialize-fields"],
    value: "a,b",
    summary: "Accepted: every field of an initialize request is read",
    apply() {},
  },
];

const about: Flag[] = [
  {
    names: ["help", "h"],
    summary: "Show this help",
    apply: report(async () => (await import("./help.ts")).helpText(FLAG_GROUPS)),
  },
  { names: ["version", "v"], summary: "Show the version", apply: report(async () => `${VERSION_LINE}\n`) },
  {
    names: ["completions"],
    value: "shell",
    choices: ["bash", "zsh", "fish", "powershell"],
    summary: "Print a completion script",
    apply: report(async (_, shell) => (await import("./completions/index.ts")).completionScript(shell, FLAGS)),
  },
  {
    names: ["example-config"],
    summary: "Print a config.toml with every setting, commented out",
    apply: report(async () => (await import("../config/reference.ts")).exampleConfig()),
  },
  {
    names: ["dump-config"],
    summary: "Print the settings in force, with keys masked",
    apply: report(async (launch) => (await import("../config/dump.ts")).dumpConfig(await loadConfig(launch))),
  },
];

/** By heading. Flags apply in this order, so a shorthand stands before the flags that refine it. */
export const FLAG_GROUPS: Record<string, Flag[]> = {
  Output: output,
  Model: model,
  Permissions: permissions,
  Sessions: sessions,
  Settings: settings,
  "Agent SDK": sdk,
  About: about,
};

export const FLAGS: readonly Flag[] = Object.values(FLAG_GROUPS).flat();
