import type { Config } from "../../config/config.ts";
import { listingOf } from "../../models/catalog.ts";
import { catalogOffer, knownServers, liveOffer, type Offer, PROBE_TIMEOUT_MS } from "../../models/discover.ts";
import { openServer } from "../../models/open.ts";
import type { Server } from "../../models/server.ts";
import { joinLogin, providerNames } from "../../models/spec.ts";
import { keyVariables } from "../../models/vendors.ts";
import { plural } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { modelInForce } from "./choice.ts";
import { type Dialog, dialogOf, waitFor } from "./dialog.ts";
import { GUIDE } from "./first-run.ts";

/** Every known server's models. While a local model is in use, hosted services are not asked. */
export function allOffers(dialog: Dialog): Promise<Offer[]> {
  const current = modelInForce(dialog.session.agent);
  const others = knownServers(dialog.session.runtime.config).filter(
    ({ endpoint }) =>
      endpoint.baseUrl !== current?.server.endpoint.baseUrl || endpoint.account !== current.server.endpoint.account,
  );
  async function offerOf(server: Server): Promise<Offer> {
    const { local } = server.endpoint;
    if (!local && current?.local) return catalogOffer(server);
    const offer = await liveOffer(server, local && server !== current?.server ? PROBE_TIMEOUT_MS : undefined);
    return offer.failure && !local ? { ...offer, names: catalogOffer(server).names } : offer;
  }
  return waitFor(dialog, "Looking for models", Promise.all([current?.server ?? [], others].flat().map(offerOf)));
}

function modelRows({ server, names }: Offer, current?: string): string[][] {
  const { local, vendor, provider } = server.endpoint;
  return names.map((name) => {
    const spec = `${joinLogin(server.endpoint)}/${name}`;
    const { price } = listingOf(vendor ?? provider, name) ?? {};
    const note = price ? `$${price.input} in, $${price.output} out per million tokens` : local ? server.host : "";
    return [spec, spec === current ? `${note} (in use)`.trim() : note];
  });
}

export const modelsCommand: Command = {
  name: "models",
  args: "[provider]",
  summary: "List the models that your providers offer",
  duringTurn: true,
  subcommand: {},
  async run(context) {
    const { session, args, show } = context;
    const current = modelInForce(session.agent);
    const named = args && (args === current?.provider ? current.server : openServer(args, session.runtime.config));
    const offers = named ? [await liveOffer(named)] : await allOffers(dialogOf(context));
    for (const { failure, server } of offers) {
      if (failure && named) throw new Failure(failure.message, failure);
      // Most people run at most one of the local servers.
      if (failure && (server === current?.server || !server.endpoint.local)) session.runtime.notify("warning", failure);
    }
    const rows = offers.flatMap((offer) => modelRows(offer, current?.spec));
    show(
      rows.length > 0
        ? { kind: "table", rows }
        : named
          ? `There are no models on ${named.label}.`
          : `No model was found.\n${GUIDE}`,
    );
  },
};

async function providerRow(name: string, config: Config, probed: Server[]): Promise<string[]> {
  const server = openServer(name, config);
  const { kind, baseUrl, local } = server.endpoint;
  const row = (state: string): string[] => [name, kind, baseUrl, state];
  if (server.credential) return row(`key from ${server.credential.source}`);
  if (server.lacksKey) return row(`needs a login or $${keyVariables(name).at(-1) ?? "CHANTO_API_KEY"}`);
  if (!local || !probed.some(({ endpoint }) => endpoint.baseUrl === baseUrl)) return row("");
  const { names, failure } = await liveOffer(server, PROBE_TIMEOUT_MS);
  return row(failure ? (failure.status ? `answers ${failure.status}` : "not running") : plural(names.length, "model"));
}

export const providersCommand: Command = {
  name: "providers",
  summary: "List the providers, and which are ready to use",
  subcommand: { only: true },
  async run({ session, show }) {
    const { config } = session.runtime;
    const probed = knownServers(config);
    const rows = await Promise.all(providerNames(config.settings).map((name) => providerRow(name, config, probed)));
    show({ kind: "table", columns: ["Provider", "Kind", "Address", "State"], rows });
  },
};
