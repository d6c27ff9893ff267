import { join } from "node:path";
import type { Config } from "../config/config.ts";
import { environment } from "../config/environment.ts";
import { textIn } from "../platform/disk.ts";
import { chantoHome } from "../platform/paths.ts";
import { inShell } from "../platform/programs.ts";
import { oneLine } from "../platform/text.ts";
import { isObject, jsonIn } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import { type Endpoint, originOf, ownUrl, variable, vendorUrl } from "./endpoint.ts";
import { readLogins } from "./logins.ts";
import { configuredSpec, defaultsBeside, joinLogin, providerOfSetting } from "./spec.ts";
import { HOSTED_PROVIDERS, keyVariables } from "./vendors.ts";

/** A key, or the command that prints one. */
export interface Credential {
  /** Where it comes from, for people. */
  source: string;
  key?: string;
  command?: string;
  /** It goes in `Authorization` even on a wire that has a header of its own. */
  bearer?: boolean;
}

const MAX_HELPER_BYTES = 1_000_000;
const HELPER_TIMEOUT_MS = 30_000;
const HELPER_KEY_LIFE_MS = 5 * 60_000;

const helperKeys = new Map<string, { key: Promise<string>; time: number; env: object }>();
/** Keys that are in no setting or variable: from logins and helpers. */
const learntKeys = new Set<string>();
let loginsLearnt = false;

function topLevel(key: "api_key" | "api_key_helper", endpoint: Endpoint, config: Config): Credential | undefined {
  const value = config.settings[key];
  if (!value) return undefined;
  const provider = providerOfSetting(key, config) ?? configuredSpec(config)?.provider;
  if (provider !== endpoint.provider) return undefined;
  const url = defaultsBeside(key, config).base_url ?? ownUrl(provider, config);
  if (originOf(url) !== originOf(endpoint.baseUrl)) return undefined;
  return key === "api_key" ? { source: key, key: value } : { source: key, command: value };
}

function fromTable({ provider, baseUrl }: Endpoint, config: Config): Credential | undefined {
  const table = config.settings.providers[provider];
  if (!table || originOf(ownUrl(provider, config)) !== originOf(baseUrl)) return undefined;
  const { api_key, api_key_helper, api_key_env } = table;
  if (api_key) return { source: `providers.${provider}.api_key`, key: api_key };
  if (api_key_helper) return { source: `providers.${provider}.api_key_helper`, command: api_key_helper };
  const key = api_key_env && variable(api_key_env, config);
  return key ? { source: `$${api_key_env}`, key } : undefined;
}

function fromEnvironment({ provider, vendor, baseUrl }: Endpoint, config: Config): Credential | undefined {
  const owner = provider === "anthropic" ? provider : (vendor ?? provider);
  const name = keyVariables(owner).find((one) => variable(one, config));
  if (!name || originOf(vendorUrl(owner, config) as string) !== originOf(baseUrl)) return undefined;
  return { source: `$${name}`, key: variable(name, config), bearer: name.endsWith("_AUTH_TOKEN") };
}

function fromLogin({ provider, baseUrl }: Endpoint, account?: string): Credential | undefined {
  const name = joinLogin({ provider: provider === "openai-responses" ? "openai" : provider, account });
  const login = readLogins()[name];
  return login?.origin === originOf(baseUrl) ? { source: `login ${name}`, key: login.key } : undefined;
}

/** The credential that was given for this server. No other is ever sent to it. */
export function credentialFor(endpoint: Endpoint, config: Config): Credential | undefined {
  if (endpoint.account) return fromLogin(endpoint, endpoint.account);
  const { account } = config.settings;
  return (
    (account ? fromLogin(endpoint, account) : undefined) ??
    topLevel("api_key", endpoint, config) ??
    topLevel("api_key_helper", endpoint, config) ??
    fromTable(endpoint, config) ??
    fromEnvironment(endpoint, config) ??
    fromLogin(endpoint)
  );
}

async function runHelper(command: string, config: Config): Promise<string> {
  const { argv, env } = inShell(command, environment(config));
  const helper = Bun.spawn(argv, {
    env,
    stderr: "pipe",
    timeout: HELPER_TIMEOUT_MS,
    maxBuffer: MAX_HELPER_BYTES,
    windowsHide: true,
  });
  const [output, errors, code] = await Promise.all([helper.stdout.text(), helper.stderr.text(), helper.exited]);
  const key = output.trim();
  const flooded = Math.max(output.length, errors.length) >= MAX_HELPER_BYTES;
  if (code === 0 && key && !flooded) {
    learnKey(key);
    return key;
  }
  helperKeys.delete(command);
  const printed = flooded ? `printed over ${MAX_HELPER_BYTES / 1e6} MB` : "printed no key";
  const cause = code === 0 || flooded ? printed : `failed (exit ${code})`;
  throw new Failure(`api_key_helper ${cause}. ${oneLine(errors, 300)}`.trim(), {
    fix: "Run it in a shell to see why.",
  });
}

/** Requests share one run of a helper, so `signal` ends only this wait for it. */
export async function keyOf({ key, command }: Credential, config: Config, signal: AbortSignal): Promise<string> {
  if (!command) return key ?? "";
  let run = helperKeys.get(command);
  // Sessions of several projects may share this process, and each project's `env` can choose another key.
  const { env } = config.settings;
  if (!run || !Bun.deepEquals(run.env, env) || Date.now() - run.time > HELPER_KEY_LIFE_MS) {
    run = { key: runHelper(command, config), time: Date.now(), env };
    helperKeys.set(command, run);
  }
  const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  return Promise.race([run.key, aborted]);
}

/** Makes the next request run the helper again. Says whether there was a key to forget. */
export function forgetHelperKey(credential?: Credential): boolean {
  return credential?.command !== undefined && helperKeys.delete(credential.command);
}

/** Holds the address and token of a running `chanto serve`. */
export function serverFile(): string {
  return join(chantoHome(), "server.json");
}

export function learnKey(key: string): void {
  learntKeys.add(key);
}

const KEY_VARIABLES = ["CHANTO_API_KEY", ...HOSTED_PROVIDERS.flatMap(keyVariables)];

/** Every model key that Chanto holds, so that none reaches a transcript. */
export function heldKeys(config: Config): string[] {
  if (!loginsLearnt) {
    for (const { key } of Object.values(readLogins())) learnKey(key);
    const server = jsonIn(textIn(serverFile()));
    if (isObject(server) && typeof server.token === "string") learnKey(server.token);
    loginsLearnt = true;
  }
  const tables = Object.values(config.settings.providers);
  const variables = [...KEY_VARIABLES, ...tables.flatMap(({ api_key_env }) => api_key_env ?? [])];
  const keys = [
    config.settings.api_key,
    ...tables.map(({ api_key }) => api_key),
    ...variables.map((name) => variable(name, config)),
    ...learntKeys,
  ];
  return [...new Set(keys)].filter((key): key is string => Boolean(key));
}
