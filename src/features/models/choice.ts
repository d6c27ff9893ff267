import type { Agent } from "../../agent/agent.ts";
import type { Config } from "../../config/config.ts";
import { fallbackSpecs } from "../../config/schema/models.ts";
import type { ServedModel } from "../../models/model.ts";
import { openModel } from "../../models/open.ts";
import { isFromLaunch } from "../../models/spec.ts";
import type { Effort } from "../../protocol/model.ts";
import { toProblem } from "../../protocol/problem.ts";

/** The state key under which a conversation keeps its choice. */
const CHOICE = "model";

interface SavedChoice {
  spec: string;
  /** The address may have come from a flag; without it, the same spec could mean another host. */
  baseUrl: string;
  think: boolean;
  effort?: Effort;
}

/** This feature opens every model that a conversation is given. */
export function chosenModel(agent: Agent): ServedModel | undefined {
  return agent.choice.model as ServedModel | undefined;
}

export function saveChoice(agent: Agent): void {
  const model = chosenModel(agent);
  if (!model) return;
  const { think, effort } = agent.choice;
  agent.setState(CHOICE, {
    spec: model.spec,
    baseUrl: model.server.endpoint.baseUrl,
    think,
    effort,
  } satisfies SavedChoice);
}

/** Gives a resumed conversation what it last used, except where this launch asks for something else. */
export function restoreChoice(agent: Agent): void {
  const saved = agent.state<SavedChoice>(CHOICE);
  if (!saved) return;
  const { choice, runtime } = agent;
  const { config } = runtime;
  if (!isFromLaunch("think", config)) choice.think = saved.think;
  if (!isFromLaunch("effort", config)) choice.effort = saved.effort;
  if (isFromLaunch("model", config)) return;
  const moved = isFromLaunch("provider", config) || isFromLaunch("base_url", config);
  try {
    const wanted = moved && config.settings.provider && !saved.spec.startsWith(`${config.settings.provider}/`);
    if (!wanted) choice.model = openModel(saved.spec, config, moved ? undefined : saved.baseUrl);
  } catch (error) {
    runtime.notify("warning", `This session's model, ${saved.spec}, cannot be used. ${toProblem(error).message}`);
  }
}

export function openFallbacks(config: Config): ServedModel[] {
  return [...new Set(fallbackSpecs(config.settings.fallback_model).map((spec) => openModel(spec, config)))];
}

/** Brings the status in line with the choice. The window follows once the server has told it. */
export function showChoice(agent: Agent): void {
  const { choice, runtime } = agent;
  const { model, think, effort = null } = choice;
  choice.fallbacks = openFallbacks(runtime.config).filter((fallback) => fallback !== model);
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
