import type { Config } from "../config/config.ts";
import { Failure } from "../protocol/problem.ts";
import { expandAlias } from "./catalog.ts";
import { endpointOf, variable } from "./endpoint.ts";
import { ServedModel } from "./model.ts";
import { Server } from "./server.ts";
import { parseSpec, type Spec, splitLogin } from "./spec.ts";

/** Kept so that what was learnt about a server is not learnt again. */
const opened = new WeakMap<Config, Map<string, ServedModel>>();

/** `login` is `provider` or `provider@account`. */
export function openServer(login: string, config: Config): Server {
  return new Server(endpointOf({ ...splitLogin(login), model: "" }, config), config);
}

/**
 * The model that `provider/model` or a bare name stands for. Nothing is sent until it is used.
 * `savedUrl` is the address that a resumed session used.
 */
export function openModel(wanted: string | Spec, config: Config, savedUrl?: string): ServedModel {
  const spec = typeof wanted === "string" ? parseSpec(wanted.trim(), config) : wanted;
  const endpoint = endpointOf(spec, config, savedUrl);
  if (!spec.model) {
    throw new Failure(`No model of ${spec.provider} is named.`, {
      fix: `\`chanto models ${spec.provider}\` lists them.`,
    });
  }
  const name =
    endpoint.kind === "anthropic"
      ? (variable(`ANTHROPIC_DEFAULT_${spec.model.toUpperCase()}_MODEL`, config) ?? expandAlias(spec.model))
      : spec.model;
  const models = opened.get(config) ?? new Map<string, ServedModel>();
  const id = JSON.stringify([endpoint, name]);
  const model = models.get(id) ?? new ServedModel(name, new Server(endpoint, config));
  opened.set(config, models.set(id, model));
  return model;
}
