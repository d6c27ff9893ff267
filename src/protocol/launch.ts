import type { ClientHooks, ClientTool } from "./client-call.ts";
import type { Question } from "./interaction.ts";
import type { JsonObject } from "./json.ts";

export type FrontendName = "tui" | "plain" | "print" | "http" | "acp";

/** How to open a session: the command line as plain data. */
export interface Launch {
  cwd: string;
  frontend: FrontendName;
  /** The kinds of question that somebody will answer. Others get their unattended answer at once. */
  attends: Question["kind"][];
  /** Settings given by flags, keyed as in `config.toml`. */
  overrides: JsonObject;

  prompt?: string;
  outputFormat?: "text" | "json" | "stream-json";
  inputFormat?: "text" | "stream-json";
  verbose?: boolean;
  debug?: boolean;
  /** The log's topics to copy to stderr; "!" before one leaves it out. */
  debugFilter?: string[];
  includePartialMessages?: boolean;
  includeHookEvents?: boolean;
  replayUserMessages?: boolean;
  /** Leaves the model's reasoning out of JSON output. */
  omitThinking?: boolean;
  /** The JSON Schema that the final answer must fit. */
  jsonSchema?: JsonObject;
  /** Beta features to ask Anthropic's API for. */
  betas?: string[];

  /** `-c`. */
  continueLatest?: boolean;
  /** An id, a unique prefix of one, or a title. "" opens the picker. */
  resume?: string;
  /** The id of the last entry to keep when resuming. */
  resumeAt?: string;
  forkSession?: boolean;
  /** The id of the prompt that the fork ends before. */
  forkBefore?: string;
  fromPr?: string;
  sessionId?: string;
  title?: string;
  /** Keep the conversation in memory only. */
  ephemeral?: boolean;

  /** Replaces the base instructions. */
  systemPrompt?: string;
  appendSystemPrompt?: string;
  /** The built-in tools that exist; all of them when absent. */
  tools?: string[];
  /** Discover nothing on disk, and offer three tools. */
  bare?: boolean;
  /** Discover nothing on disk. */
  safeMode?: boolean;
  restricted?: boolean;

  /** `--plugin-dir`: each is a plugin, or a folder of them. */
  pluginDirs?: string[];
  /** The only skills that the model is offered; all of them when absent. */
  skills?: string[];
  /** `--mcp-config`: servers by name, as in `.mcp.json`. */
  mcpServers?: JsonObject;
  /** Use no MCP servers but those and the driving program's. */
  strictMcpConfig?: boolean;
  /** `--agent`: the definition that drives the main conversation. */
  agent?: string;
  /** `--agents`: definitions by name, in Claude Code's keys. */
  agents?: Record<string, JsonObject>;

  /** The driving program's own hooks. They run even where discovery is off. */
  clientHooks?: ClientHooks;
  /** The tools that the driving program runs, on a `tool` call. */
  clientTools?: ClientTool[];
  /** The driving program's MCP servers, as in `.mcp.json`. One of type "sdk" runs inside that program. */
  clientMcpServers?: Record<string, JsonObject>;
  /** The driving program is an editor that answers `buffer` calls. */
  clientBuffers?: boolean;

  /** Fire the Setup hooks as the session starts, with this trigger. */
  setup?: "init" | "maintenance";
  /** Quit once the session has started. */
  initOnly?: boolean;

  /** `--worktree`: work in a checkout of this name. "" makes one up. */
  worktree?: string;
  /** The id of the background run that this session is. */
  run?: string;

  trust?: boolean;
  /** Who answers approvals in print mode: "stdio" for the driving program, or an MCP tool's name. */
  permissionPromptTool?: string;
  /** Bypass mode may be chosen later in the session. */
  allowBypass?: boolean;
  /** For a command that has no model or tool work: use the defaults if the settings do not load, and save nothing. */
  despiteSettings?: boolean;
  /** `--settings`: a file, or JSON. */
  settings?: string;
  /** `--managed-settings`: restrictions in Claude Code's keys, from the program that started Chanto. */
  managedSettings?: JsonObject;
  settingSources?: ("user" | "project" | "local")[];
}
