import { join } from "node:path";
import { codexHome } from "../../platform/homes.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { mapValues, valueAt, withoutKey } from "../merge.ts";
import { readTable } from "../read.ts";
import { type Mapping, translate } from "./mapping.ts";

const PROVIDER_MAPPINGS: readonly Mapping[] = [
  ["base_url", "base_url"],
  ["wire_api", "kind", (wire) => (wire === "chat" ? "openai" : "openai-responses")],
  ["env_key", "api_key_env"],
  ["experimental_bearer_token", "api_key"],
];

const CODEX_MAPPINGS: readonly Mapping[] = [
  // `hooks.state` is Codex's own bookkeeping, not an event.
  ["hooks", "hooks", (all) => (isObject(all) ? withoutKey(all, ["state"]) : all)],
  ["mcp_servers", "mcp_servers"],
  ["model_providers", "providers", (all) => (isObject(all) ? mapValues(all, provider) : all)],
];

export function fromCodex(config: JsonObject): JsonObject {
  return translate(config, CODEX_MAPPINGS);
}

function provider(theirs: unknown): unknown {
  return isObject(theirs) ? translate({ wire_api: "responses", ...theirs }, PROVIDER_MAPPINGS) : theirs;
}

/** The user's own, in Codex's keys. */
export function codexConfig(): JsonObject {
  return readTable(join(codexHome(), "config.toml")) ?? {};
}

export function codexRunsHooks(): boolean {
  try {
    return valueAt(codexConfig(), ["features", "hooks"]) !== false;
  } catch {
    // A broken file has been reported with the other imports.
    return true;
  }
}

export function codexTrusts(root: string): boolean {
  return valueAt(codexConfig(), ["projects", root, "trust_level"]) === "trusted";
}
