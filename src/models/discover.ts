import type { Config } from "../config/config.ts";
import { codexConfig } from "../config/imports/codex.ts";
import { listedModels } from "./catalog.ts";
import { variable } from "./endpoint.ts";
import { listModels, type ModelList } from "./list.ts";
import { readLogins } from "./logins.ts";
import { openServer } from "./open.ts";
import type { Server } from "./server.ts";
import { configuredSpec, isProvider, joinLogin } from "./spec.ts";
import { HOSTED_PROVIDERS, isOllamaCloud, vendorOf } from "./vendors.ts";

/** A model that could be used now. */
export interface Candidate {
  spec: string;
  /** Where it runs, or whose key pays for it. */
  detail: string;
}

export interface Offer extends ModelList {
  server: Server;
}

export const PROBE_TIMEOUT_MS = 300;
const CODER = /cod(e|ing)|devstral|gpt-oss/i;

/** The server that the settings name, if they do. */
export function configuredServer(config: Config): Server | undefined {
  const spec = configuredSpec(config);
  return spec && (config.settings.provider || config.settings.base_url)
    ? openServer(joinLogin(spec), config)
    : undefined;
}

/** Every server that may have models: hosted ones with a key, the user's own, and the usual local ones. */
export function knownServers(config: Config): Server[] {
  const { providers, local_servers } = config.settings;
  const local = process.env.CHANTO_LOCAL_SERVERS?.split(",").map((name) => name.trim()) ?? local_servers;
  const named = Object.keys(readLogins()).filter((login) => isProvider(login.replace(/@.*/, ""), config.settings));
  const hosted = [...HOSTED_PROVIDERS, ...named]
    .map((login) => openServer(login, config))
    .filter((server) => server.credential);
  const others = [...Object.keys(providers), ...local.filter(Boolean)].map((name) => openServer(name, config));
  const servers = [configuredServer(config) ?? [], hosted, others].flat().filter((server) => !server.lacksKey);
  const address = ({ endpoint }: Server): string => `${endpoint.account}@${endpoint.baseUrl}`;
  return servers.filter((server, index) => servers.findIndex((other) => address(other) === address(server)) === index);
}

/** What the catalog lists for a hosted service, which costs no request. */
export function catalogOffer(server: Server): Offer {
  const { vendor, provider } = server.endpoint;
  const preferred = provider === "anthropic" ? variable("ANTHROPIC_MODEL", server.config) : undefined;
  return { server, names: [...new Set([preferred ?? [], listedModels(vendor ?? provider)].flat())] };
}

export async function liveOffer(server: Server, timeoutMs?: number): Promise<Offer> {
  return { server, ...(await listModels(server, timeoutMs)) };
}

export function candidatesIn({ server, names }: Offer): Candidate[] {
  const place = server.credential && !server.endpoint.local ? `key from ${server.credential.source}` : server.label;
  return names.map((name) => ({
    spec: `${joinLogin(server.endpoint)}/${name}`,
    detail: isOllamaCloud(name) ? "Ollama's cloud" : place,
  }));
}

function codexChoice(config: Config): { provider: string; model: string } | undefined {
  if (!config.settings.compat.codex || config.launch.bare || config.launch.safeMode) return undefined;
  try {
    const { model, model_provider: provider = "openai" } = codexConfig();
    return typeof model === "string" && typeof provider === "string" ? { provider, model } : undefined;
  } catch {
    // Loading the settings has already warned of a broken file.
    return undefined;
  }
}

/** Whether the catalog names a server's models, so that it need not be asked. */
function isKeyed({ endpoint, credential }: Server): boolean {
  return !endpoint.local || Boolean(credential && vendorOf(endpoint.provider)?.keysAt && endpoint.kind !== "openai");
}

/**
 * The models that a first run can offer, best first: Codex's, one for each hosted key, local coders, other local ones.
 * It sends nothing to a hosted service. If the settings name a server, it looks only there unless told otherwise.
 */
export async function discover(config: Config, { everywhere = false } = {}): Promise<Candidate[]> {
  const only = everywhere ? undefined : configuredServer(config);
  if (only) {
    const suggested = isKeyed(only) ? candidatesIn(catalogOffer(only)).slice(0, 1) : [];
    return suggested.length > 0 ? suggested : candidatesIn(await liveOffer(only));
  }

  const servers = knownServers(config);
  const codex = codexChoice(config);
  const codexServer = servers.find(({ endpoint, credential }) => credential && endpoint.provider === codex?.provider);
  const fromCodex = codex && codexServer ? [{ spec: `${codex.provider}/${codex.model}`, detail: "as in Codex" }] : [];
  const keyed = servers.filter((server) => isKeyed(server) && server !== codexServer);
  const offers = await Promise.all(
    servers
      .filter((server) => !isKeyed(server) && server !== codexServer)
      .map((server) => liveOffer(server, PROBE_TIMEOUT_MS)),
  );
  const local = offers.flatMap(candidatesIn).filter(({ spec }) => !isOllamaCloud(spec));
  return [
    ...fromCodex,
    ...keyed.flatMap((server) => candidatesIn(catalogOffer(server)).slice(0, 1)),
    ...local.filter(({ spec }) => CODER.test(spec)),
    ...local.filter(({ spec }) => !CODER.test(spec)),
  ];
}
