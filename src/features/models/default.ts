import type { Config } from "../../config/config.ts";
import { saveSetting } from "../../config/write.ts";
import type { ServedModel } from "../../models/model.ts";
import { providerOfSetting } from "../../models/spec.ts";
import { vendorOf } from "../../models/vendors.ts";
import { withTilde } from "../../platform/paths.ts";
import { pinnedUrl } from "./choice.ts";

const SERVER_KEYS = ["base_url", "api_key", "api_key_helper"] as const;

/** The file's address and key must stay with the provider that they were written for, whatever `model` becomes. */
function keepServerKeysInPlace(config: Config, provider: string): void {
  const layer = config.layers.find(({ scope, agent }) => scope === "user" && agent === "chanto");
  if (!layer) return;
  const { values } = layer;
  const alone = { ...config, layers: [layer] };
  const keys = SERVER_KEYS.filter((key) => values[key] !== undefined);
  const owner = (values.provider as string | undefined) ?? (keys[0] && providerOfSetting(keys[0], alone));
  if (!owner) return;
  if (owner === provider || !vendorOf(owner)?.namespaced)
    return void (values.provider ?? saveSetting("user", "provider", owner));

  // Beside this provider, "anthropic/…" would be read as one of its own model names.
  for (const key of keys) {
    saveSetting("user", ["providers", owner, key], values[key]);
    saveSetting("user", key, undefined);
  }
  saveSetting("user", "provider", undefined);
}

/** Makes the model the one that new sessions start with. Returns a sentence that says what came of it. */
export function saveDefault(model: ServedModel, config: Config): string {
  if (pinnedUrl(model)) {
    return "It is not saved as the default, since its address was given only for this run; `chanto setup` can add the server.";
  }
  keepServerKeysInPlace(config, model.provider);
  const saved = `It is saved as the default in ${withTilde(saveSetting("user", "model", model.spec))}`;
  const stronger = config.layers.findLast(
    ({ scope, agent, values }) => agent === "chanto" && scope !== "user" && scope !== "flags" && values.model,
  );
  return stronger ? `${saved}, but the model set in ${withTilde(stronger.origin)} comes first.` : `${saved}.`;
}
