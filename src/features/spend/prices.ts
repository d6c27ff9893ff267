import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import { listedModels, listingOf } from "../../models/catalog.ts";
import { ServedModel } from "../../models/model.ts";
import type { Model } from "../../protocol/model.ts";
import { promptTokens } from "../../protocol/usage.ts";
import { requestedModel } from "../models/requested.ts";

/** Dollars for a prompt token: the model's price, or else what its provider has charged in this session. */
export async function ratePerToken(model: Model, { status }: Runtime): Promise<number | undefined> {
  const price = model instanceof ServedModel ? await model.price() : undefined;
  if (price && price.input > 0) return price.input / 1e6;
  const spent = status.spend[model.spec];
  return spent && !spent.priceUnknown && spent.costUsd > 0 ? spent.costUsd / promptTokens(spent) : price?.input;
}

/** `spend.cheap_model`, or else the cheapest listed model of the same provider, if it costs less. */
export async function cheaperThan(model: Model, agent: Agent): Promise<Model | undefined> {
  const { cheap_model } = agent.settings.spend;
  const inputPrice = (name: string): number => listingOf(model.provider, name)?.price?.input ?? Number.MAX_VALUE;
  const [cheapest] = listedModels(model.provider).toSorted((a, b) => inputPrice(a) - inputPrice(b));
  const rate = (await ratePerToken(model, agent.runtime)) ?? 0;
  const name = cheap_model ?? (cheapest && inputPrice(cheapest) / 1e6 < rate ? cheapest : undefined);
  const cheaper = name ? requestedModel(name, agent) : undefined;
  return cheaper?.spec === model.spec ? undefined : cheaper;
}
