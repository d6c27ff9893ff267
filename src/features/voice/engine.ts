import type { Config } from "../../config/config.ts";
import { printable } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import type { VoiceStatus } from "../../protocol/requests/voice.ts";
import { hostedEngine } from "./hosted.ts";
import { spokenPart } from "./speech.ts";
import { toWav } from "./wav.ts";
import { whisperEngine } from "./whisper.ts";

/** What turns speech into text. */
export interface Engine {
  name: string;
  /** The host that gets the sound, unless that is this machine. */
  sendsTo?: string;
  run(wav: Buffer<ArrayBuffer>, signal: AbortSignal): Promise<string>;
}

/** Whisper's notes on what is not speech: "[BLANK_AUDIO]" anywhere, and "(wind blowing)" on a line of its own. */
const SOUND_NOTES = /\[[A-Z_ ]{4,40}\]|^[ \t]*(\[[^\]\n]*\]|\([^)\n]*\)|\*[^*\n]*\*)[ \t.]*$/gm;

/** A model's provider, or a key that happens to be set, is never a reason to send sound anywhere. */
export function backendOf({ settings: { voice } }: Config): VoiceStatus["backend"] {
  if (voice.backend !== "auto") return voice.backend;
  return voice.provider || voice.base_url ? "hosted" : "local";
}

/** Throws a `Failure` that says what is missing. */
export function openEngine(config: Config): Engine {
  const backend = backendOf(config);
  if (backend === "off")
    throw new Failure("Voice is off.", { fix: 'Set backend = "auto" under [voice] in config.toml.' });
  const code = config.settings.voice.language?.toLowerCase().split(/[-_]/)[0];
  return (backend === "local" ? whisperEngine : hostedEngine)(config, code === "auto" ? undefined : code);
}

/** The words in `sound`, on one line. Silence is given to no engine. */
export async function wordsIn(sound: Uint8Array, engine: Engine, signal: AbortSignal): Promise<string> {
  const spoken = spokenPart(sound);
  if (!spoken) return "";
  const text = printable(await engine.run(toWav(spoken), signal)).replace(SOUND_NOTES, "");
  return /[\p{L}\p{N}]/u.test(text) ? text.replace(/\s+/g, " ").trim() : "";
}
