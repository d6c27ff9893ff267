import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readLimited } from "../../platform/input.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { valueAt } from "../merge.ts";
import { type Mapping, translate } from "./mapping.ts";

export const CLAUDE_MAPPINGS: readonly Mapping[] = [
  ["permissions.allow", "permissions.allow"],
  ["permissions.ask", "permissions.ask"],
  ["permissions.deny", "permissions.deny"],
  ["permissions.additionalDirectories", "permissions.additional_directories"],
  ["permissions.defaultMode", "mode", (mode) => (mode === "manual" ? "default" : mode)],
  ["permissions.disableBypassPermissionsMode", "permissions.disable_bypass", (value) => value === "disable" || value],
  ["allowManagedPermissionRulesOnly", "permissions.managed_rules_only"],
  ["env", "env"],
  ["hooks", "hooks"],
  ["disableAllHooks", "disable_all_hooks"],
  ["allowManagedHooksOnly", "managed_hooks_only"],
  ["model", "model", modelName],
  ["apiKeyHelper", "api_key_helper"],
  ["statusLine.command", "status_line"],
  ["outputStyle", "output_style"],
  ["enabledPlugins", "enabled_plugins"],
  ["extraKnownMarketplaces", "marketplaces"],
  ["enableAllProjectMcpServers", "mcp.enable_all"],
  ["enabledMcpjsonServers", "mcp.enabled"],
  ["disabledMcpjsonServers", "mcp.disabled"],
  ["allowedMcpServers", "mcp.allowed"],
  ["deniedMcpServers", "mcp.denied"],
  ["axScreenReader", "screen_reader"],
  ["awaySummaryEnabled", "away_summary"],
  ["idleCompaction", "idle_compaction"],
  ["sandbox.enabled", "sandbox.enabled"],
  ["sandbox.autoAllowBashIfSandboxed", "sandbox.auto_allow"],
  ["sandbox.filesystem.allowWrite", "sandbox.allow_write"],
  ["sandbox.filesystem.denyRead", "sandbox.deny_read"],
  ["sandbox.network.allowedDomains", "sandbox.allowed_domains"],
  ["sandbox.network.allowedDomains", "sandbox.network", () => "allowlist"],
  ["sandbox.network.deniedDomains", "sandbox.denied_domains"],
];

export function fromClaude(settings: JsonObject): JsonObject {
  // Its keys would read as absent, and the rules in it be lost without a word.
  if (settings.permissions !== undefined && !isObject(settings.permissions))
    throw new Failure("permissions must be an object");
  return translate(settings, CLAUDE_MAPPINGS);
}

/** Claude Code also takes "default", "opusplan" and a "[1m]" ending, which name no model of their own. */
function modelName(model: unknown): unknown {
  if (typeof model !== "string") return model;
  return model === "default" ? undefined : model.replace(/\[1m\]$/i, "").replace(/^opusplan$/, "opus");
}

export const MAX_STATE_BYTES = 200_000_000;

export function claudeStateFile(): string {
  return join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json");
}

let lastAnswer: { question: string; trusted: boolean } | undefined;

/** `.claude.json` also holds every project's history and can run to megabytes, so it is parsed as seldom as can be. */
export function claudeTrusts(root: string): boolean {
  const path = claudeStateFile();
  const question = JSON.stringify([root, path, statSync(path).mtimeMs]);
  if (lastAnswer?.question !== question) {
    const bytes = readLimited(path, MAX_STATE_BYTES);
    const state: unknown = bytes.includes(JSON.stringify(root)) ? JSON.parse(new TextDecoder().decode(bytes)) : {};
    lastAnswer = { question, trusted: valueAt(state, ["projects", root, "hasTrustDialogAccepted"]) === true };
  }
  return lastAnswer.trusted;
}
