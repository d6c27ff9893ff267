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

interface ModelList {
  data?: {
    id: string;
    owned_by?: string;
    max_model_len?: number;
    loaded_context_length?: number;
    meta?: { n_ctx?: number };
  }[];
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

/** Never rejects. */
export async function probe(server: Server, model: string): Promise<Facts> {
  const peek = <Shape>(path: string): Promise<Shape | undefined> => server.peek(server.root + path, PROBE_TIMEOUT_MS);
  if (server.endpoint.kind === "ollama") {
    const shown = await server.peek<OllamaShow>(`${server.root}/api/show`, PROBE_TIMEOUT_MS, { model });
    const info = shown?.model_info ?? {};
    const trainedWindow = size(info[`${info["general.architecture"]}.context_length`]);
    const can = (what: string): boolean | undefined =>
      Array.isArray(shown?.capabilities) ? shown.capabilities.includes(what) : undefined;
    return { software: "ollama", trainedWindow, tools: can("tools"), vision: can("vision"), thinking: can("thinking") };
  }

  const [props, ...lists] = await Promise.all([
    peek<LlamaProps>("/props"),
    peek<ModelList>("/v1/models"),
    peek<ModelList>("/api/v0/models"),
  ]);
  const [listed, loaded] = lists.map((list) => {
    const models = Array.isArray(list?.data) ? list.data : [];
    return models.length === 1 ? models[0] : models.find((one) => one?.id === model);
  });
  const llamaWindow = size(props?.default_generation_settings?.n_ctx, props?.n_ctx);
  const isLlama = llamaWindow !== undefined || listed?.owned_by === "llamacpp";
  return {
    window: size(llamaWindow, listed?.meta?.n_ctx, listed?.max_model_len, loaded?.loaded_context_length),
    tools: props?.chat_template_caps?.supports_tools,
    vision: props?.modalities?.vision,
    software: isLlama ? "llama.cpp" : listed?.owned_by === "library" ? "ollama" : undefined,
  };
}
