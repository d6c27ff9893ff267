import type { ModelRequest, WireName } from "../script.ts";

export type Route = (request: Request) => Response | Promise<Response>;

/** Ollama loads a model at the size asked for, up to the size that it was trained for. */
export function loadedWindow({ body }: ModelRequest, window: number): number {
  return Math.min(window, body.options?.num_ctx ?? window);
}

/** What each kind of server says of its models, outside a conversation. */
export function catalogRoutes(
  wire: WireName,
  models: string[],
  window: number,
  requests: ModelRequest[],
): Record<string, Route> {
  const list: Route = () =>
    Response.json({ object: "list", data: models.map((id) => ({ id, object: "model", owned_by: "scripted" })) });
  if (wire === "chat") {
    return {
      "/v1/models": list,
      "/props": () => Response.json({ default_generation_settings: { n_ctx: window }, total_slots: 1 }),
    };
  }
  if (wire !== "ollama") return { "/v1/models": list };

  const details = { format: "gguf", family: "llama", parameter_size: "8B", quantization_level: "Q4_K_M" };
  const tags = models.map((name) => ({ name, model: name, size: 1, details }));
  return {
    "/v1/models": list,
    "/api/version": () => Response.json({ version: "0.0.0" }),
    "/api/tags": () => Response.json({ models: tags }),
    "/api/ps": () => {
      const loaded = requests.slice(-1).map((request) => ({
        ...tags.find(({ name }) => name === request.model),
        context_length: loadedWindow(request, window),
      }));
      return Response.json({ models: loaded });
    },
    "/api/show": () =>
      Response.json({
        details,
        capabilities: ["completion", "tools", "thinking", "vision"],
        model_info: { "general.architecture": "llama", "llama.context_length": window },
      }),
  };
}
