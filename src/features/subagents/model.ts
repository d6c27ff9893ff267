import type { Config } from "../../config/config.ts";
import { openModel } from "../../models/open.ts";
import { parseSpec } from "../../models/spec.ts";
import type { Model } from "../../protocol/model.ts";

const FAMILY_ALIAS = /^(sonnet|opus|haiku)$/i;

/** The model that a definition names. A Claude family name means the parent's model unless that is Anthropic's too. */
export function modelFor(wanted: string | undefined, parent: Model | undefined, config: Config): Model | undefined {
  if (!wanted || wanted === "inherit" || (FAMILY_ALIAS.test(wanted) && parent && parent.provider !== "anthropic"))
    return parent;
  return openModel(parseSpec(wanted, config, parent?.provider), config);
}
