import { wholeBody } from "../platform/input.ts";
import type { ModelFailure } from "../protocol/model.ts";
import { describeFailure } from "./failure.ts";
import { Refusal } from "./refusal.ts";
import { MAX_LISTING_BYTES, type Server } from "./server.ts";

/** A server's chat models, or why it did not give them. */
export interface ModelList {
  names: string[];
  failure?: ModelFailure;
}

type Row = { id?: string; name?: string };

const PATHS: Record<string, string> = { ollama: "/api/tags", anthropic: "/v1/models?limit=1000" };
const NOT_FOR_CHAT =
  /embed|rerank|whisper|\btts\b|transcribe|moderation|dall-e|realtime|\b(image|imagen|audio|sora|veo)\b/i;

const LIST_TIMEOUT_MS = 5000;

/** Never rejects. */
export async function listModels(server: Server, timeoutMs = LIST_TIMEOUT_MS): Promise<ModelList> {
  const { baseUrl, kind } = server.endpoint;
  try {
    const response = await server.fetch(baseUrl + (PATHS[kind] ?? "/models"), AbortSignal.timeout(timeoutMs));
    if (!response.ok) throw await Refusal.of(response);
    const text = await wholeBody(response, MAX_LISTING_BYTES, "The list of models");
    const body = JSON.parse(text) as Row[] | { data?: Row[]; models?: Row[] };
    const rows = Array.isArray(body) ? body : (body.data ?? body.models ?? []);
    const names = rows.map(({ id, name }) => String(id ?? name));
    // Gemini lists "models/gemini-…", and takes the name without it.
    return {
      names: names.map((name) => name.replace(/^models\/(?=gem)/, "")).filter((name) => !NOT_FOR_CHAT.test(name)),
    };
  } catch (error) {
    return { names: [], failure: describeFailure(error, server) };
  }
}
