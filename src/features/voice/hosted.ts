import type { Config } from "../../config/config.ts";
import { endpointOf } from "../../models/endpoint.ts";
import { describeFailure } from "../../models/failure.ts";
import { Refusal } from "../../models/refusal.ts";
import { Server } from "../../models/server.ts";
import { splitLogin } from "../../models/spec.ts";
import { wholeBody } from "../../platform/input.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Engine } from "./engine.ts";

const PATH = "/audio/transcriptions";
const USUAL_MODELS: Record<string, string> = { groq: "whisper-large-v3-turbo", mistral: "voxtral-mini-latest" };
const MAX_REPLY_BYTES = 2_000_000;
const TIMEOUT_MS = 10 * 60_000;
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/;
const CHOOSE = 'Under [voice], set provider (such as "openai" or "groq") or base_url.';

function serverOf(config: Config): Server {
  const { provider, base_url } = config.settings.voice;
  if (!provider && !base_url) throw new Failure("Voice is set to hosted, but no server is named.", { fix: CHOOSE });
  const spec = { ...splitLogin(provider || "openai"), model: "" };
  const server = new Server(endpointOf(spec, config, base_url?.replace(new RegExp(`${PATH}/?$`), "")), config);
  if (server.endpoint.kind === "anthropic") throw new Failure(`${server.host} does not transcribe.`, { fix: CHOOSE });
  return server;
}

/** The host that sound would go to, unless that is this machine. */
export function destinationOf(config: Config): string | undefined {
  const { host } = serverOf(config);
  return THIS_MACHINE.test(host) ? undefined : host;
}

/** A server with OpenAI's transcription API. */
export function hostedEngine(config: Config, language?: string): Engine {
  const server = serverOf(config);
  const { baseUrl, kind, vendor } = server.endpoint;
  if (server.lacksKey) throw new Failure(`There is no key for ${server.label}.`, { fix: server.loginHint });
  const url = `${baseUrl}${kind === "ollama" ? "/v1" : ""}${PATH}`;
  const model = config.settings.voice.model || USUAL_MODELS[vendor ?? ""] || "whisper-1";
  return {
    name: `${model} at ${server.host}`,
    sendsTo: destinationOf(config),
    async run(wav, signal) {
      const form = new FormData();
      form.set("file", new File([wav], "speech.wav", { type: "audio/wav" }));
      form.set("model", model);
      if (language) form.set("language", language);
      try {
        const response = await server.fetch(url, AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]), form);
        if (!response.ok) throw await Refusal.of(response);
        const body = await wholeBody(response, MAX_REPLY_BYTES, "The transcript");
        const { text } = JSON.parse(body);
        // whisper.cpp's server reports some errors with a 200.
        if (typeof text !== "string") throw new Refusal(body);
        return text;
      } catch (error) {
        signal.throwIfAborted();
        const { message, fix, detail, status } = describeFailure(error, server);
        // The usual ways out speak of the chat model.
        const applies = error instanceof Failure || status === 401 || status === 403;
        const ours = `Check that ${url} is up and has the model ${model}, or change [voice] in config.toml.`;
        throw new Failure(message, { fix: applies ? fix : ours, detail });
      }
    },
  };
}
