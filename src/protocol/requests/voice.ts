import type { Problem } from "../problem.ts";

/** The largest recording that `transcribe` takes: what OpenAI's endpoint takes. */
export const MAX_AUDIO_BYTES = 25 * 1024 * 1024;

export interface VoiceStatus {
  backend: "local" | "hosted" | "off";
  /** Whether speech can be turned into text. If not, `problem` says why. */
  ready: boolean;
  problem?: Problem;
  /** What does it: "whisper-cli with ggml-base.bin", or "whisper-1 at api.openai.com". */
  engine?: string;
  /** The host that recordings go to, unless they stay on this machine. */
  sendsTo?: string;
  /** The program that records in a terminal. Without one, `recorderProblem` says what to install. */
  recorder?: string;
  recorderProblem?: Problem;
  maxSecs: number;
}

/** How far a dictation has come. `level` is the microphone's, from 0 to 1. */
export type Dictation =
  | { phase: "starting" | "transcribing"; sendsTo?: string }
  | { phase: "listening"; sendsTo?: string; seconds: number; level: number }
  /** `text` is for the prompt box, at the cursor. There is none after a discard or a failure. */
  | { phase: "ended"; text?: string };

export interface VoiceRequests {
  /** Looks at the settings and the disk. It runs nothing and sends nothing. */
  voiceStatus(): VoiceStatus;
  /** `audio` is a WAV, WebM, Ogg, MP4, MP3 or FLAC file in base64. The text is empty if nobody speaks. */
  transcribe(recording: { audio: string }): { text: string };
  /** Drives this machine's microphone; `dictation` events follow. "toggle" starts a recording, or finishes it. */
  dictate(wanted: { action: "toggle" | "discard" }): void;
}
