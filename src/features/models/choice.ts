import type { Agent } from "../../agent/agent.ts";
import type { Config } from "../../config/config.ts";
import { fallbackSpecs, modelSettings } from "../../config/schema/models.ts";
import type { Settings } from "../../config/schema.ts";
import { endpointOf } from "../../models/endpoint.ts";
import type { ServedModel } from "../../models/model.ts";
import { openModel } from "../../models/open.ts";
import { configuredSpec, isFromLaunch, joinLogin, parseSpec, providerOfSetting } from "../../models/spec.ts";
import { SETTING_STATE, type State } from "../../protocol/entry.ts";
import type { Effort, Model } from "../../protocol/model.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";

/** The state key under which a conversation keeps its choice. */
const CHOICE = SETTING_STATE.model;

interface SavedChoice {
  spec: string;
  /** An address that the settings files do not give. Without it, the same spec could mean another host. */
  baseUrl?: string;
  think: boolean;
  effort?: Effort;
}

/** This feature opens every model that a conversation is given. */
export function chosenModel(agent: Agent): ServedModel | undefined {
  return agent.choice.model as ServedModel | undefined;
}

/** The session's model; for a subcommand, which starts no session, the one that the settings name. */
export function modelInForce(agent: Agent): ServedModel | undefined {
  const { config } = agent.runtime;
  const spec = configuredSpec(config);
  return chosenModel(agent) ?? (spec?.model ? openModel(spec, config) : undefined);
}

/** The model's address, if it came from a flag, CHANTO_BASE_URL or a resumed session. */
export function pinnedUrl({ name, server: { endpoint, config } }: ServedModel): string | undefined {
  const fromLaunch = isFromLaunch("base_url", config) && providerOfSetting("base_url", config) === endpoint.provider;
  const usual = endpointOf({ ...endpoint, model: name }, config).baseUrl;
  return fromLaunch || usual !== endpoint.baseUrl ? endpoint.baseUrl : undefined;
}

export function saveChoice(agent: Agent): void {
  const model = chosenModel(agent);
  if (!model) return;
  const { think, effort } = agent.choice;
  agent.setState(CHOICE, {
    spec: model.spec,
    baseUrl: pinnedUrl(model),
    think,
    effort,
  } satisfies SavedChoice);
}

/** The entry that has an imported conversation go on with `spec`. A file may choose a model, but never its provider. */
export function choiceNearby(spec: string, config: Config): State | undefined {
  const own = configuredSpec(config);
  if (!own || !spec.startsWith(`${joinLogin(own)}/`) || !/^[!-~]+$/.test(spec)) return undefined;
  const { think, effort } = config.settings;
  return { kind: "state", key: CHOICE, value: { spec, think, effort } satisfies SavedChoice };
}

/** The model for a resumed conversation, or nothing where this launch's own choice stands. */
function resumedModel(saved: SavedChoice, config: Config): ServedModel | undefined {
  const spec = parseSpec(saved.spec, config);
  const known = saved.spec.startsWith(`${joinLogin(spec)}/`);
  const serverNamed = isFromLaunch("provider", config) || isFromLaunch("base_url", config);
  if (isFromLaunch("model", config)) {
    // A new model name alone keeps the server that only this session knows of.
    const wanted = parseSpec(config.settings.model ?? "", config, spec.provider);
    // With --num-ctx, which is Ollama's flag, the name means what it would in a new session.
    const forOllama = isFromLaunch("num_ctx", config) && configuredSpec(config)?.provider === "ollama";
    const leaves = serverNamed || (forOllama && spec.provider !== "ollama");
    const stays = known && !leaves && saved.baseUrl && wanted.provider === spec.provider;
    return stays ? openModel(wanted, config, saved.baseUrl) : undefined;
  }
  if (serverNamed)
    return known && configuredSpec(config)?.provider === spec.provider ? openModel(spec, config) : undefined;
  if (!known) throw new Failure("Its provider is no longer configured.");
  return openModel(spec, config, saved.baseUrl);
}

/** Gives a resumed conversation what it last used, except where this launch asks for something else. */
export function restoreChoice(agent: Agent): void {
  const saved = agent.state<SavedChoice>(CHOICE);
  if (!saved) return;
  const { choice, runtime } = agent;
  if (!isFromLaunch("think", runtime.config)) choice.think = saved.think;
  if (!isFromLaunch("effort", runtime.config)) choice.effort = saved.effort;
  try {
    choice.model = resumedModel(saved, runtime.config) ?? choice.model;
  } catch (error) {
    runtime.notify("warning", `This session's model, ${saved.spec}, cannot be used. ${toProblem(error).message}`);
  }
}

const SETTINGS_IN_USE = [...Object.keys(modelSettings).filter((key) => key !== "model"), "env"] as (keyof Settings)[];

/** Gives the same model its new address, key and limits. If none has changed, it keeps what it has learnt. */
export function reopenChoice(agent: Agent): void {
  const model = chosenModel(agent);
  if (!model) return;
  const { config: before, endpoint } = model.server;
  const { config } = agent.runtime;
  if (SETTINGS_IN_USE.every((key) => Bun.deepEquals(before.settings[key], config.settings[key]))) return;
  agent.choice.model = openModel({ ...endpoint, model: model.name }, config, pinnedUrl(model));
  showChoice(agent);
}

/** A bare name is looked for where the main model is. */
function openFallbacks(config: Config, main?: Model): ServedModel[] {
  const specs = fallbackSpecs(config.settings.fallback_model).map((text) => parseSpec(text, config, main?.provider));
  return [...new Set(specs.map((spec) => openModel(spec, config)))].filter(({ spec }) => spec !== main?.spec);
}

/** Brings the status in line with the choice. The window follows once the server has told it. */
export function showChoice(agent: Agent): void {
  const { choice, runtime } = agent;
  const { model, think, effort = null } = choice;
  choice.fallbacks = openFallbacks(runtime.config, model);
  runtime.setStatus({
    model: model ? { spec: model.spec, name: model.name, local: model.local } : null,
    think,
    effort,
  });
  void model?.window().then((window) => {
    const current = choice.model === model && runtime.status.sessionId === agent.log.info.id;
    if (current) runtime.setStatus({ context: { used: agent.contextTokens(), window } });
  });
}
