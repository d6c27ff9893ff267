import { type Candidate, candidatesIn, catalogOffer, knownServers, liveOffer } from "../../models/discover.ts";
import type { Server } from "../../models/server.ts";
import type { Session } from "../../session/session.ts";
import { chosenModel } from "../models/choice.ts";

/** The model in use, and the catalog's for each provider with a key. No server is asked. */
export function knownModels({ agent, runtime }: Session): Candidate[] {
  const model = chosenModel(agent);
  const current = model ? candidatesIn({ server: model.server, names: [model.name] }) : [];
  const listed = knownServers(runtime.config).flatMap(catalogued);
  return [...current, ...listed.filter(({ spec }) => spec !== model?.spec)];
}

export async function servedModels({ agent }: Session): Promise<Candidate[]> {
  const server = chosenModel(agent)?.server;
  return server && catalogued(server).length === 0 ? candidatesIn(await liveOffer(server)) : [];
}

/** A local server that speaks a vendor's format does not have that vendor's models. */
function catalogued(server: Server): Candidate[] {
  return server.endpoint.local ? [] : candidatesIn(catalogOffer(server));
}
