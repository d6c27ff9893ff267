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
  const name = cheap_model ?? cheapestBeside(model);
  const cheaper = name ? requestedModel(name, agent) : undefined;
  return cheaper?.spec === model.spec ? undefined : cheaper;
}

/** A server whose model is not listed may only speak the provider's format, and have none of its models. */
function cheapestBeside({ provider, name }: Model): string | undefined {
  const price = (model: string): number | undefined => listingOf(provider, model)?.price?.input;
  const cheaper = listedModels(provider).filter((model) => (price(model) ?? Infinity) < (price(name) ?? 0));
  return cheaper.toSorted((a, b) => (price(a) ?? 0) - (price(b) ?? 0))[0];
}
