import { BYTES_PER_SECOND, RATE } from "./wav.ts";

const FRAME_SAMPLES = RATE * 0.03;
const FRAME_SECS = FRAME_SAMPLES / RATE;
/** The room's noise is the quietest of this many frames. Speech always has a gap in that time. */
const NOISE_FRAMES = 50;
const ABOVE_NOISE = 2.2;
/** About 60 dB under the loudest sample. */
const FAINTEST = 30;
/** A key's click is shorter than this. */
const SYLLABLE_FRAMES = 4;
/** Takes out hum and rumble, below about 200 Hz. */
const HIGH_PASS = 0.92;
const MARGIN_SECS = 1;

/** Tells speech from steady noise and silence, as the sound arrives. */
export class SpeechDetector {
  /** Seconds of sound so far. */
  seconds = 0;
  /** When speech began and was last heard. */
  speech?: { from: number; to: number };
  private readonly recent: number[] = [];
  private pending: Buffer = Buffer.alloc(0);
  private loudFrames = 0;
  private sample?: number;
  private filtered = 0;

  /** Whether there has been nothing but zeros, as from a muted microphone. */
  get dead(): boolean {
    return this.recent.length === 0;
  }

  /** The latest loudness from 0 to 1, on a scale of decibels. */
  get level(): number {
    return Math.min(1, Math.log10(Math.max(FAINTEST, ...this.recent.slice(-3)) / FAINTEST) / 2.3);
  }

  add(sound: Uint8Array): this {
    const bytes = Buffer.concat([this.pending, sound]);
    let at = 0;
    for (; at + FRAME_SAMPLES * 2 <= bytes.length; at += FRAME_SAMPLES * 2) this.judge(this.loudness(bytes, at));
    this.pending = bytes.subarray(at);
    return this;
  }

  private loudness(bytes: Buffer, start: number): number {
    let energy = 0;
    for (let index = 0; index < FRAME_SAMPLES; index++) {
      const sample = bytes.readInt16LE(start + index * 2);
      this.filtered = HIGH_PASS * (this.filtered + sample - (this.sample ?? sample));
      this.sample = sample;
      energy += this.filtered ** 2;
    }
    return Math.sqrt(energy / FRAME_SAMPLES);
  }

  private judge(loudness: number): void {
    this.seconds += FRAME_SECS;
    // A microphone gives zeros while it wakes, and they say nothing of the room.
    if (this.dead && loudness === 0) return;
    if (this.recent.push(loudness) > NOISE_FRAMES) this.recent.shift();
    // Nor does the frame in which it woke.
    const noise = Math.min(...(this.recent.length > 1 ? this.recent.slice(1) : this.recent));
    this.loudFrames = loudness > Math.max(FAINTEST, noise * ABOVE_NOISE) ? this.loudFrames + 1 : 0;
    if (this.loudFrames >= SYLLABLE_FRAMES) this.speech = { from: this.speech?.from ?? this.seconds, to: this.seconds };
  }
}

/** The sound less its long silent ends, for which Whisper makes up words. Nothing if nobody speaks. */
export function spokenPart(sound: Uint8Array): Uint8Array | undefined {
  const { speech } = new SpeechDetector().add(sound);
  if (!speech) return undefined;
  const offset = (seconds: number): number => Math.max(0, Math.round(seconds * RATE) * 2);
  const part = sound.subarray(offset(speech.from - MARGIN_SECS), offset(speech.to + MARGIN_SECS));
  // whisper.cpp has passed over anything shorter than a second.
  return Buffer.concat([part], Math.max(part.length & ~1, BYTES_PER_SECOND * 1.25));
}
