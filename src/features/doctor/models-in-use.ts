import type { Agent } from "../../agent/agent.ts";
import { fallbackSpecs } from "../../config/schema/models.ts";
import { agentDefinitions } from "../../extensions/agents/definitions.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import type { ServedModel } from "../../models/model.ts";
import { openModel } from "../../models/open.ts";
import { parseSpec } from "../../models/spec.ts";
import { type Problem, toProblem } from "../../protocol/problem.ts";
import { modelInForce } from "../models/choice.ts";
import { requestedModel } from "../models/requested.ts";
import { roster } from "../subagents/roster.ts";

/** `role` is the setting or the extension that names the model. The session's own has none. */
export type ModelUse = { role?: string } & ({ model: ServedModel } | { problem: Problem });

/** Each model that a conversation may go to, once, and found as the feature that uses it would find it. */
export function modelsInUse(agent: Agent): ModelUse[] {
  const { config } = agent.runtime;
  const { fallback_model, subagent_model, oracle_model, classifier_model, background } = config.settings;
  const main = modelInForce(agent);
  const named = (spec: string): ServedModel => openModel(spec, config);
  const beside = (spec: string): ServedModel | undefined => requestedModel(spec, agent);
  const fallback = (spec: string): ServedModel => openModel(parseSpec(spec, config, main?.provider), config);

  const uses: ModelUse[] = main ? [{ model: main }] : [];
  function add(role: string, spec: string | undefined, open: typeof beside): void {
    try {
      const model = spec && spec !== "inherit" ? open(spec) : undefined;
      if (model && !uses.some((use) => "model" in use && isSame(use.model, model))) uses.push({ role, model });
    } catch (error) {
      uses.push({ role, problem: toProblem(error) });
    }
  }
  for (const spec of fallbackSpecs(fallback_model)) add("fallback_model", spec, fallback);
  add("subagent_model", subagent_model, beside);
  add("/usage cheaper", agent.runtime.use(roster).thrift.model, beside);
  add("oracle_model", oracle_model, beside);
  add("classifier_model", classifier_model, named);
  add("background.model", background.model, named);
  for (const { name, model } of agentDefinitions(config)) add(`the agent ${name}`, model, beside);
  for (const { name, model } of skillCatalog(config).items) add(`the skill ${name}`, model, beside);
  return uses;
}

function isSame(one: ServedModel, other: ServedModel): boolean {
  return one.spec === other.spec && one.server.endpoint.baseUrl === other.server.endpoint.baseUrl;
}
