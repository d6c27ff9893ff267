import * as z from "zod";
import { httpUrl } from "./models.ts";

/** As a WAV, this much is just under the 25 MB that hosted services take. */
const LONGEST_SECS = 780;

export const voiceSettings = {
  voice: z
    .strictObject({
      backend: z
        .enum(["auto", "local", "hosted", "off"])
        .default("auto")
        .describe("What transcribes; auto is hosted if provider or base_url is set here, else local"),
      whisper_bin: z.string().optional().describe("whisper.cpp's program; unset is whisper-cli on the PATH"),
      whisper_model: z
        .string()
        .optional()
        .describe("A ggml model: a path, or a name in the voice folder of Chanto's home; unset is the largest there"),
      provider: z.string().optional().describe("The provider whose address and key transcribe"),
      base_url: httpUrl.optional().describe("A server that has /audio/transcriptions under this address"),
      model: z.string().optional().describe("That server's model; unset is the provider's usual one, or whisper-1"),
      language: z
        .string()
        .regex(/^(auto|[a-z]{2,3}([-_]\w+)?)$/i, 'expected a language code such as "en", or "auto"')
        .optional()
        .describe("The language spoken, as a code such as en; unset detects it"),
      device: z.string().optional().describe("The microphone; unset is the system's default"),
      silence_secs: z.number().nonnegative().default(2).describe("The pause that ends a recording; 0 never does"),
      max_secs: z.number().positive().max(LONGEST_SECS).default(120).describe("The longest recording"),
    })
    .prefault({})
    .describe("Dictation with /voice"),
};
