import type { Server } from "./server.ts";

/** What a local server says of itself and a model. */
export interface Facts {
  /** The size that the model is loaded with. */
  window?: number;
  /** The size that Ollama will not go beyond, whatever it is asked for. */
  trainedWindow?: number;
  software?: "llama.cpp" | "ollama";
  /** What the model can do, where the server says. */
  tools?: boolean;
  vision?: boolean;
  thinking?: boolean;
}

interface ModelRow {
  id?: string;
  owned_by?: string;
  /** llama.cpp. */
  meta?: { n_ctx?: number };
  /** vLLM. */
  max_model_len?: number;
  /** LM Studio. */
  loaded_context_length?: number;
  /** LM Studio: "vlm" sees images, and "llm" does not. */
  type?: string;
}

interface ModelList {
  data?: ModelRow[];
}

interface LlamaProps {
  n_ctx?: number;
  default_generation_settings?: { n_ctx?: number };
  modalities?: { vision?: boolean };
  chat_template_caps?: { supports_tools?: boolean };
}

interface OllamaShow {
  capabilities?: string[];
  model_info?: Record<string, unknown>;
}

const PROBE_TIMEOUT_MS = 2000;

function size(...reported: unknown[]): number | undefined {
  return reported.find((value): value is number => typeof value === "number" && value > 0);
}

async function probeOllama(server: Server, model: string): Promise<Facts | undefined> {
  const shown = await server.peek<OllamaShow>(`${server.root}/api/show`, PROBE_TIMEOUT_MS, { model });
  if (!shown?.model_info) return undefined;
  const { model_info: info, capabilities } = shown;
  const can = (what: string): boolean | undefined =>
    Array.isArray(capabilities) ? capabilities.includes(what) : undefined;
  const trainedWindow = size(info[`${info["general.architecture"]}.context_length`]);
  return { software: "ollama", trainedWindow, tools: can("tools"), vision: can("vision"), thinking: can("thinking") };
}

function rowsOf(list?: ModelList): ModelRow[] {
  return Array.isArray(list?.data) ? list.data : [];
}

/** Never rejects. */
export async function probe(server: Server, model: string): Promise<Facts> {
  if (server.endpoint.kind === "ollama") return (await probeOllama(server, model)) ?? { software: "ollama" };

  const peek = <Shape>(path: string): Promise<Shape | undefined> => server.peek(server.root + path, PROBE_TIMEOUT_MS);
  const [props, ...lists] = await Promise.all([
    peek<LlamaProps>("/props"),
    peek<ModelList>("/v1/models"),
    peek<ModelList>("/api/v0/models"),
  ]);
  // Every name in Ollama's list has a tag.
  const mayBeOllama = /:/.test(rowsOf(lists[0])[0]?.id ?? "");
  const ollama = mayBeOllama && (await probeOllama(server, model));
  if (ollama) return ollama;

  const [listed, loaded] = lists
    .map(rowsOf)
    .map((rows) => (rows.length === 1 ? rows[0] : rows.find((row) => row?.id === model)));
  const llamaWindow = size(props?.default_generation_settings?.n_ctx, props?.n_ctx, listed?.meta?.n_ctx);
  return {
    window: size(llamaWindow, listed?.max_model_len, loaded?.loaded_context_length),
    tools: props?.chat_template_caps?.supports_tools,
    vision: props?.modalities?.vision ?? (loaded?.type === "llm" ? false : undefined),
    software: llamaWindow || listed?.owned_by === "llamacpp" ? "llama.cpp" : undefined,
  };
}
