import * as z from "zod";
import { EFFORTS } from "../../protocol/model.ts";

const WIRE_KINDS = ["ollama", "openai", "anthropic", "openai-responses"] as const;
export type WireKind = (typeof WIRE_KINDS)[number];

export const VISION_MODES = ["auto", "on", "off"] as const;

const MAX_FALLBACKS = 3;

export const httpUrl = z.url({ protocol: /^https?$/, error: "expected a URL that starts with http:// or https://" });

/** `fallback_model` as a list. */
export function fallbackSpecs(setting: string | string[]): string[] {
  return [setting]
    .flat()
    .flatMap((specs) => specs.split(","))
    .map((spec) => spec.trim())
    .filter(Boolean);
}

export const modelSettings = {
  model: z.string().optional().describe("The model, as provider/model or a bare name"),
  provider: z.string().optional().describe("The provider of a bare model name"),
  base_url: httpUrl.optional().describe("Where that provider's server is"),
  api_key: z.string().optional().describe("The key for that server"),
  api_key_helper: z.string().optional().describe("A command that prints the key for that server"),
  account: z.string().optional().describe("The named login to use, where a provider has one of that name"),
  num_ctx: z
    .int()
    .positive()
    .default(32768)
    .describe("The window that Ollama loads, and the one assumed for a local server that reports none"),
  think: z.boolean().default(true).describe("Let the model reason before it answers"),
  effort: z.enum(EFFORTS).optional().describe("How hard the model works; unset leaves it to the provider"),
  fallback_model: z
    .union([z.string(), z.array(z.string())])
    .refine((specs) => fallbackSpecs(specs).length <= MAX_FALLBACKS, `expected at most ${MAX_FALLBACKS} models`)
    .default([])
    .describe("Up to three models that finish a turn when the main one is down"),
  tool_protocol: z
    .enum(["native", "text"])
    .default("native")
    .describe("How tools are offered; native changes to text if the server refuses it"),
  vision: z
    .enum(VISION_MODES)
    .default("auto")
    .describe("Whether the model is sent images, or a note in place of each; auto follows what its server says"),
  max_output_tokens: z.int().positive().optional().describe("The longest reply to ask for"),
  stream_idle_timeout: z
    .number()
    .nonnegative()
    .default(120)
    .describe("Seconds that a reply may stall; 0 is no limit. Unset, a local Ollama has 1800 to write a call"),
  local_servers: z
    .array(z.string())
    .default(["ollama", "lmstudio", "llamacpp"])
    .describe("The local providers to look for when listing models"),
  providers: z
    .record(
      z.string(),
      z.strictObject({
        kind: z.enum(WIRE_KINDS).optional().describe("The wire format; unset is openai for a /v1 URL, else ollama"),
        base_url: httpUrl.optional().describe("Where the server is"),
        api_key: z.string().optional().describe("Its key"),
        api_key_helper: z.string().optional().describe("A command that prints its key"),
        api_key_env: z.string().optional().describe("The environment variable that holds its key"),
        context_window: z.int().positive().optional().describe("Its models' window, if the server reports none"),
      }),
    )
    .default({})
    .describe("Your own providers, and changes to the built-in ones"),
};
