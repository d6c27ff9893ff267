import {
  describeSource,
  fetchMarketplace,
  type Marketplace,
  marketplaces,
  parseSource,
  readCatalog,
  removeMarketplace,
  unfetchedMarketplaces,
} from "../../extensions/plugins/marketplaces.ts";
import { plural } from "../../platform/text.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";

function offered({ folder }: Marketplace): string {
  try {
    return readCatalog(folder)
      .plugins.map(({ name }) => name)
      .join(", ");
  } catch (error) {
    return toProblem(error).message;
  }
}

function own({ agent }: CommandContext, name: string): Marketplace {
  const market = marketplaces(agent.runtime.config).find((one) => one.name === name);
  if (!market)
    throw new Failure(`There is no marketplace ${name}.`, { fix: "chanto plugin marketplace list names them." });
  if (market.by === "claude")
    throw new Failure(`${name} is Claude Code's, and Chanto never changes its files.`, {
      fix: `For a copy of Chanto's own: chanto plugin marketplace add ${describeSource(market.source)}`,
    });
  return market;
}

export function list({ agent, show }: CommandContext): void {
  const rows = marketplaces(agent.runtime.config).map((market) => [
    market.name,
    describeSource(market.source) + (market.by === "claude" ? " (Claude Code's)" : ""),
    offered(market),
  ]);
  for (const [name, source] of unfetchedMarketplaces(agent.runtime.config))
    rows.push([name, describeSource(source), `Not fetched until you install <plugin>@${name}`]);
  if (rows.length === 0) show("No marketplaces. Add one with: chanto plugin marketplace add <owner/repo|url|path>");
  else show({ kind: "table", columns: ["Marketplace", "From", "Plugins"], rows });
}

export async function add({ agent, turn, show }: CommandContext, text: string): Promise<void> {
  const { name, folder } = await fetchMarketplace(parseSource(text, agent.runtime.config.cwd), turn.signal);
  show(`Added ${name}, with ${plural(readCatalog(folder).plugins.length, "plugin")}.`);
}

export async function update(context: CommandContext, name: string): Promise<void> {
  const { agent, turn, show } = context;
  const wanted = name ? [own(context, name)] : marketplaces(agent.runtime.config).filter(({ by }) => by === "chanto");
  const failures: string[] = [];
  for (const market of wanted)
    await fetchMarketplace(market.source, turn.signal).then(
      () => show(`Updated ${market.name}. Install a plugin again to get its new version.`),
      (error: unknown) => failures.push(`${market.name}: ${toProblem(error).message}`),
    );
  if (failures.length > 0) throw new Failure(failures.join("\n"));
  if (wanted.length === 0) show("No marketplaces to update.");
}

export function remove(context: CommandContext, name: string): void {
  removeMarketplace(own(context, name));
  context.show(`Removed ${name}. Plugins that came from it stay installed.`);
}
