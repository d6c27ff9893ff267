import * as z from "zod";
import type { Client } from "../../../protocol/client.ts";
import { Failure, problemText } from "../../../protocol/problem.ts";
import { MAX_AUDIO_BYTES } from "../../../protocol/requests/voice.ts";
import { Refusal, type Route, route, type Services } from "../route.ts";

/** In a session that is never started or saved, and that ends if the client goes. */
async function ask<Reply>(
  { host, launch, request }: Services & { request: Request },
  send: (client: Client) => Promise<Reply>,
): Promise<Reply> {
  const client = await host.open({ ...launch, ephemeral: true });
  request.signal.addEventListener("abort", () => void client.send("close"));
  return send(client).finally(() => client.send("close"));
}

const status = route({
  method: "GET",
  path: "/voice",
  name: "voiceStatus",
  summary: "Whether speech can be turned into text, and where",
  reply: z.object({
    backend: z.enum(["local", "hosted", "off"]),
    ready: z.boolean(),
    problem: z.string().optional(),
    engine: z.string().optional(),
    sends_to: z.string().optional().describe("The host that recordings go to, unless they stay on this machine"),
    max_secs: z.number(),
  }),
  async handle(call) {
    const { backend, ready, problem, engine, sendsTo, maxSecs } = await ask(call, (client) =>
      client.send("voiceStatus"),
    );
    return { backend, ready, problem: problem && problemText(problem), engine, sends_to: sendsTo, max_secs: maxSecs };
  },
});

const transcribe = route({
  method: "POST",
  path: "/voice/transcribe",
  name: "transcribe",
  summary: "Turn a recording into text. The body is a WAV, WebM, Ogg, MP4, MP3 or FLAC file",
  takesFile: true,
  reply: z.object({ text: z.string().describe("Empty if nobody speaks") }),
  async handle(call) {
    const bytes = await call.request.bytes();
    if (bytes.length > MAX_AUDIO_BYTES)
      throw new Refusal(413, `The recording is over ${MAX_AUDIO_BYTES / 2 ** 20} MB.`);
    return ask(call, (client) => client.send("transcribe", { audio: bytes.toBase64() })).catch((error: unknown) => {
      throw error instanceof Failure && error.problem.code !== "usage"
        ? new Refusal(503, error.message, error.problem)
        : error;
    });
  },
});

export const voiceRoutes: Route[] = [status, transcribe];
