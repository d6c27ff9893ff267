import * as z from "zod";
import type { Config } from "../../config/config.ts";
import { environment } from "../../config/environment.ts";
import { mapValues } from "../../config/merge.ts";
import { nearestName } from "../../platform/suggest.ts";
import { isObject, type JsonObject, mapStrings } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { pluginVariables } from "../plugins/plugin.ts";
import type { Declared } from "./sources.ts";

const text = z.union([z.string(), z.number(), z.boolean()], "expected text").transform(String);
const texts = z.record(z.string(), text).default({});
const names = z.array(z.string());
const seconds = z.number().positive();

const oauth = z.object({
  client_id: z.string().optional(),
  client_secret: z.string().optional(),
  client_metadata_url: z.string().optional(),
  callback_port: z.int().min(1).max(65535).optional(),
  scopes: z.union([z.string(), names.transform((all) => all.join(" "))]).optional(),
  grant: z.enum(["authorization_code", "client_credentials"]).optional(),
  private_key: z.string().optional(),
  algorithm: z.string().default("ES256"),
  identity_provider: z.object({ token_url: z.string(), client_id: z.string(), id_token: z.string() }).optional(),
});

const definition = z.object({
  transport: z.enum(["stdio", "http", "sse", "sdk"]),
  command: z.string().default(""),
  args: z.array(text).default([]),
  env: texts,
  env_vars: names.default([]),
  cwd: z.string().optional(),
  url: z.string().default(""),
  headers: texts,
  oauth: oauth.prefault({}),
  startup_timeout_sec: seconds.optional(),
  tool_timeout_sec: seconds.optional(),
  enabled_tools: names.optional(),
  disabled_tools: names.default([]),
  always_load: z.boolean().default(false),
});

/** A server in Chanto's keys, with its variables filled in. */
export type Definition = z.output<typeof definition>;

const KEYS = [...Object.keys(definition.shape), "enabled"];
const FOREIGN_KEYS = ["type", "disabled", "http_headers", "env_http_headers", "bearer_token_env_var"];
const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Throws a `Failure` that says what is wrong with the entry. */
export function defineServer({ entry, plugin, strict }: Declared, config: Config): Definition {
  const variables: Record<string, string | undefined> = {
    ...environment(config),
    CLAUDE_PROJECT_DIR: config.root,
    ...(plugin && pluginVariables(plugin)),
  };
  const expand = (value: string): string =>
    value.replace(VARIABLE, (_, name: string, fallback?: string) => {
      const found = fallback === undefined ? variables[name] : variables[name] || fallback;
      if (typeof found !== "string") throw new Failure(`the variable ${name} is not set`);
      return found;
    });
  const server = readEntry(mapStrings(inOwnKeys(entry, strict), expand));
  if (server.url && !/^https?:$/.test(URL.parse(server.url)?.protocol ?? ""))
    throw new Failure("its url must start with http:// or https://");
  const bad = Object.entries(server.headers).find(([, value]) => /[\r\n\0]/.test(value));
  if (bad) throw new Failure(`its header ${bad[0]} has a line break`);
  return plugin ? { ...server, env: { ...pluginVariables(plugin), ...server.env } } : server;
}

/** Checks an entry's shape, and leaves its variables as they are. */
export function readEntry(entry: JsonObject): Definition {
  const { data, error } = definition.safeParse(entry, { jitless: true });
  if (!data) throw new Failure(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));
  if (data.transport === "stdio" && !data.command) throw new Failure("it needs a command or a url");
  if (["http", "sse"].includes(data.transport) && !data.url) throw new Failure("it needs a url");
  return data;
}

/** Reads Claude Code's and Codex's spellings too. */
export function inOwnKeys(entry: unknown, strict = false): JsonObject {
  if (!isObject(entry)) throw new Failure("it is not a table with a command or a url");
  const unknown = strict && Object.keys(entry).find((key) => !KEYS.includes(key) && !FOREIGN_KEYS.includes(key));
  if (unknown) {
    const near = nearestName(unknown, KEYS);
    throw new Failure(`there is no key ${unknown}${near ? ` (did you mean ${near}?)` : ""}`);
  }
  const given = snakeCased(entry);
  const tableAt = (key: string): JsonObject => (isObject(given[key]) ? given[key] : {});
  const transport = String(given.transport ?? given.type ?? (given.url ? "http" : "stdio")).toLowerCase();
  const inSeconds = (ms: unknown): unknown => (typeof ms === "number" && ms > 0 ? ms / 1000 : undefined);
  const { bearer_token_env_var: bearer, scopes } = given;
  const headers = {
    ...tableAt("http_headers"),
    ...mapValues(tableAt("env_http_headers"), (variable) => `\${${variable}:-}`),
    ...(bearer ? { Authorization: `Bearer \${${bearer}}` } : {}),
    ...tableAt("headers"),
  };
  const own = {
    startup_timeout_sec: inSeconds(given.startup_timeout_ms),
    tool_timeout_sec: inSeconds(given.timeout),
    ...given,
    transport: /^streamable[-_]?http$/.test(transport) ? "http" : transport,
    headers: isObject(given.headers ?? {}) ? headers : given.headers,
    oauth: { ...(scopes ? { scopes } : {}), ...snakeCased(tableAt("oauth")) },
  };
  const isGiven = (value: unknown): boolean => value !== undefined && !Bun.deepEquals(value, {});
  return Object.fromEntries(Object.entries(own).filter(([key, value]) => KEYS.includes(key) && isGiven(value)));
}

function snakeCased(table: JsonObject): JsonObject {
  const given = Object.entries(table).filter(([, value]) => value !== null);
  return Object.fromEntries(
    given.map(([key, value]) => [key.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase(), value]),
  );
}
