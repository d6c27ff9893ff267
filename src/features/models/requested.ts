import type { Agent } from "../../agent/agent.ts";
import type { ServedModel } from "../../models/model.ts";
import { openModel } from "../../models/open.ts";
import { parseSpec } from "../../models/spec.ts";
import { modelInForce, pinnedUrl } from "./choice.ts";

/**
 * The model that a skill or an agent definition names. Those are shared between people, so a bare Claude name such as
 * `haiku` counts only in a session on Anthropic's wire, and gives nothing elsewhere.
 */
export function requestedModel(name: string, agent: Agent): ServedModel | undefined {
  const { config } = agent.runtime;
  const current = modelInForce(agent);
  if (!current) return undefined;
  const { provider, account, kind } = current.server.endpoint;
  const spec = parseSpec(name, config, provider);
  const bare = spec.model === name;
  if (bare && spec.provider === "anthropic" && kind !== "anthropic") return undefined;
  const beside = bare && (spec.provider === provider || spec.provider === "anthropic");
  return beside ? openModel({ provider, account, model: name }, config, pinnedUrl(current)) : openModel(spec, config);
}
