import type { Config } from "../../config/config.ts";
import { Catalog } from "../catalog.ts";
import { Fields } from "../fields.ts";
import { originsOf, qualified, readDocument } from "../origins.ts";
import { perConfig } from "../per-config.ts";
import { type AgentDefinition, flagDefinition, toDefinition } from "./definition.ts";

export const agentCatalog = perConfig((config): Catalog<AgentDefinition> => {
  const catalog = new Catalog<AgentDefinition>();
  for (const [name, given] of Object.entries(config.launch.agents ?? {}))
    catalog.add(`agent ${name}`, () => flagDefinition(name, given));
  for (const origin of originsOf("agents", config).filter(({ trusted }) => trusted))
    catalog.add(origin.path, () => {
      const { path, scope, plugin } = origin;
      const { fields, body } = readDocument(path);
      // Notes, such as a README, may lie beside the definitions.
      if (Object.keys(fields).length === 0 && /readme\.md$/i.test(path)) return undefined;
      const name = qualified(new Fields(fields).required("name"), origin);
      return toDefinition(fields, { name, prompt: body, scope, path, plugin });
    });
  return catalog;
});

/** From `--agents`, the project if it is trusted, the user's folders and plugins. The first with a name keeps it. */
export function agentDefinitions(config: Config): AgentDefinition[] {
  return agentCatalog(config).items;
}
