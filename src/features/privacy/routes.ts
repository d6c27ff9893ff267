import type { Agent } from "../../agent/agent.ts";
import { isOn } from "../../config/environment.ts";
import { readHooks } from "../../extensions/hooks/definition.ts";
import { defineServer } from "../../extensions/mcp/definition.ts";
import { type Declared, declaredServers } from "../../extensions/mcp/sources.ts";
import { isOllamaCloud } from "../../models/vendors.ts";
import { chantoHome } from "../../platform/paths.ts";
import { WINDOWS } from "../../platform/system.ts";
import { plural } from "../../platform/text.ts";
import { DEFAULT_DOMAINS } from "../../workspace/sandbox/domains.ts";
import { searchAddress } from "../../workspace/web/search.ts";
import { modelsInUse } from "../doctor/models-in-use.ts";
import { hookSources } from "../hooks/added.ts";
import { networkSetting, requiresSandbox, wantsSandbox, willSandbox } from "../sandbox/state.ts";
import { voiceStatus } from "../voice/status.ts";

/** One way for data to go somewhere. */
export interface Route {
  name: string;
  what: string;
  /** How to close it. Absent where nothing leaves the machine. */
  stop?: string;
}

const LOOPBACK = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/;

export async function routesOf(agent: Agent): Promise<Route[]> {
  const sources = [models, web, commands, mcpServers, hooks, programs, pullRequest, notifications, voice, crashes];
  const storage = agent.runtime.config.launch.ephemeral
    ? "This session is not saved."
    : `Sessions, checkpoints, memories and logs are in ${chantoHome()}.`;
  return [...(await Promise.all(sources.map((source) => source(agent)))).flat(), { name: "History", what: storage }];
}

/** Names only the host: the rest of an address may be a secret. */
function sentTo(url: string, name: string, what: string, stop: string): Route {
  const { host = "an address that cannot be read", hostname = "" } = URL.parse(url) ?? {};
  return { name, what: `${what} ${host}.`, stop: LOOPBACK.test(hostname) ? undefined : stop };
}

function models(agent: Agent): Route[] {
  return modelsInUse(agent).flatMap((use) => {
    if (!("model" in use)) return [];
    const { role, model } = use;
    const what = `${role ? `For ${role}, the conversation goes` : "Prompts, files read and tool output go"} to ${model.name}`;
    const stop = role ? `remove the model from ${role}, or name a local one` : "pick a local /model";
    if (isOllamaCloud(model.name)) return [{ name: "Model", what: `${what} in Ollama's cloud.`, stop }];
    return [sentTo(model.server.endpoint.baseUrl, "Model", `${what} at`, stop)];
  });
}

function web(agent: Agent): Route[] {
  const offered = agent.tools().map(({ name }) => name);
  const deny = (tool: string): string => `/permissions deny ${tool}`;
  const address = offered.includes("WebSearch") && searchAddress(agent.settings.web);
  // Even a search engine on this machine passes the query on.
  const search = address && {
    ...sentTo(address, "WebSearch", "The model's queries go to", ""),
    stop: deny("WebSearch"),
  };
  const fetch = {
    name: "WebFetch",
    what: "The model requests pages, as your mode and rules allow.",
    stop: deny("WebFetch"),
  };
  return [
    search || { name: "WebSearch", what: "Off." },
    offered.includes("WebFetch") ? fetch : { name: "WebFetch", what: "Off." },
  ];
}

async function commands({ runtime }: Agent): Promise<Route[]> {
  const name = "Commands";
  const stop = 'sandbox.network = "deny"';
  const anywhere = "can send what they read to any host";
  if (!wantsSandbox(runtime))
    return [{ name, what: `With no sandbox, they ${anywhere}.`, stop: `/sandbox on, and ${stop}` }];
  if (!(await willSandbox(runtime)))
    return requiresSandbox(runtime)
      ? [{ name, what: "They are refused, as the sandbox does not work." }]
      : [{ name, what: `The sandbox does not work, so they ${anywhere}.`, stop }];
  const network = networkSetting(runtime);
  if (network === "deny") return [{ name, what: "In the sandbox they have no network." }];
  if (network === "allow") return [{ name, what: `Once allowed, they ${anywhere}.`, stop }];
  const hosts = runtime.config.settings.sandbox.allowed_domains ?? DEFAULT_DOMAINS;
  return [{ name, what: `They reach ${[...hosts, "hosts that you approve"].join(", ")}.`, stop }];
}

function mcpServers({ runtime: { config, status } }: Agent): Route[] {
  const isOff = ({ name, disabled }: Declared): boolean => {
    const live = status.mcpServers.find((server) => server.name === name);
    return live ? live.status === "disabled" : Boolean(disabled);
  };
  return declaredServers(config).servers.flatMap((declared) => {
    const stop = `/mcp disable ${declared.name}`;
    try {
      if (isOff(declared)) return [];
      const { url } = defineServer(declared, config);
      if (url) return [sentTo(url, "MCP", `Calls of ${declared.name} go to`, stop)];
      return [{ name: "MCP", what: `Calls of ${declared.name} go to a program outside the sandbox.`, stop }];
    } catch {
      // A server that cannot be defined never starts.
      return [];
    }
  });
}

function hooks(agent: Agent): Route[] {
  const all = hookSources(agent).flatMap((source) => readHooks(source).hooks);
  const stop = "/hooks off";
  const count = all.filter(({ handler }) => handler.type === "command").length;
  return [
    ...all.flatMap(({ event, handler }) => {
      if (handler.type === "http") return [sentTo(handler.url, "Hook", `${event} events go to`, stop)];
      return "model" in handler && handler.model
        ? [{ name: "Hook", what: `${event} events go to the model ${handler.model}.`, stop }]
        : [];
    }),
    ...(count > 0
      ? [{ name: "Hook", what: `Events go to ${plural(count, "command")} of yours, outside the sandbox.`, stop }]
      : []),
  ];
}

function programs({ settings: { status_line } }: Agent): Route[] {
  const what = "Your command gets the folder, model and usage, outside the sandbox.";
  return status_line ? [{ name: "Status line", what, stop: "unset status_line" }] : [];
}

function pullRequest({ settings, runtime }: Agent): Route[] {
  const asks =
    settings.pr_status && runtime.config.launch.frontend === "tui" && Bun.which("gh", { PATH: process.env.PATH });
  const what = "gh asks GitHub about this branch's pull request each minute.";
  return asks ? [{ name: "Pull request", what, stop: "pr_status = false" }] : [];
}

function notifications({ settings: { notify } }: Agent): Route[] {
  return (["ntfy", "webhook"] as const).flatMap((key) => {
    const url = notify[key];
    return url ? [sentTo(url, "Notification", "A background run's id and state go to", `unset notify.${key}`)] : [];
  });
}

function voice({ runtime }: Agent): Route[] {
  const { ready, sendsTo } = voiceStatus(runtime.config);
  if (!ready) return [];
  return sendsTo
    ? [{ name: "Voice", what: `What you dictate goes to ${sendsTo}.`, stop: 'voice.backend = "local"' }]
    : [{ name: "Voice", what: "What you dictate is transcribed on this machine." }];
}

/** Bun's own reporter, which on Windows cannot be switched off from inside. */
function crashes(): Route[] {
  const reports = WINDOWS && !isOn("DO_NOT_TRACK");
  const what = "If the Bun runtime crashes, its stack trace goes to bun.report.";
  return reports ? [{ name: "Crashes", what, stop: "set DO_NOT_TRACK=1 in your environment" }] : [];
}
