import {
  Client,
  type CreateMessageRequestParams,
  type CreateMessageResult,
  type ElicitRequestParams,
  type ElicitResult,
  type Prompt,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { VERSION } from "../../platform/version.ts";
import { SILENT } from "./oauth.ts";

/** What a server may ask of Chanto. Whatever is left out is not offered to it. */
export interface Answerer {
  roots?(): string[];
  elicit?(request: ElicitRequestParams, signal: AbortSignal): Promise<ElicitResult>;
  sample?(request: CreateMessageRequestParams, signal: AbortSignal): Promise<CreateMessageResult>;
  /** Its tools, prompts or resources have changed. */
  listChanged?(): void;
}

export interface Limits {
  signal?: AbortSignal;
  timeout: number;
}

/** What a server has. */
export interface Offer {
  instructions: string;
  tools: Tool[];
  prompts: Prompt[];
  hasResources: boolean;
  /** Those on the first page. */
  resourceUris: string[];
}

/** Shakes hands over any transport. `modern` is for a server that speaks only the revisions that have no handshake. */
export async function connectTo(
  transport: Transport,
  limits: Limits,
  answerer: Answerer = {},
  modern = false,
): Promise<Client> {
  const { roots, elicit, sample, listChanged } = answerer;
  const watch = listChanged && { autoRefresh: false, debounceMs: 0, onChanged: listChanged };
  const client = new Client(
    { name: "chanto", title: "Chanto", version: VERSION },
    {
      logger: SILENT,
      versionNegotiation: { mode: modern ? "auto" : "legacy" },
      listChanged: { tools: watch, prompts: watch, resources: watch },
      capabilities: {
        ...(roots && { roots: {} }),
        ...(elicit && { elicitation: { form: { applyDefaults: true }, url: {} } }),
        ...(sample && { sampling: {} }),
      },
    },
  );
  if (roots)
    client.setRequestHandler("roots/list", () => ({
      roots: roots().map((path) => ({ uri: Bun.pathToFileURL(path).href })),
    }));
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) => elicit(params, mcpReq.signal));
  if (sample)
    client.setRequestHandler("sampling/createMessage", ({ params }, { mcpReq }) => sample(params, mcpReq.signal));
  await client.connect(transport, limits);
  return client;
}

/** A server whose prompts or resources cannot be listed still has its tools. */
export async function readOffer(client: Client, limits: Limits): Promise<Offer> {
  const has = client.getServerCapabilities() ?? {};
  const options = { ...limits, cacheMode: "refresh" } as const;
  const nothing = (): undefined => undefined;
  const [tools, prompts, resources, templates] = await Promise.all([
    has.tools && client.listTools(undefined, options),
    has.prompts && client.listPrompts(undefined, options).catch(nothing),
    // One page says whether there are any.
    has.resources && client.request({ method: "resources/list" }, limits).catch(nothing),
    has.resources && client.request({ method: "resources/templates/list" }, limits).catch(nothing),
  ]);
  return {
    instructions: client.getInstructions()?.trim() ?? "",
    tools: tools?.tools ?? [],
    prompts: prompts?.prompts ?? [],
    hasResources: Boolean(resources?.resources.length || templates?.resourceTemplates.length),
    resourceUris: resources?.resources.map(({ uri }) => uri) ?? [],
  };
}
