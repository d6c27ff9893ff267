import { closeSync, openSync, readdirSync, writeSync } from "node:fs";
import { join } from "node:path";
import { BYTES_PER_SECOND, RATE } from "../../src/features/voice/wav.ts";
import { App, type AppOptions, eventually, type LocalSession, writeFiles } from "../support/index.ts";

export const SENTENCE = "Please open the file and fix the first error.";

/** Found before any test narrows the PATH. */
const FFMPEG = Bun.which("ffmpeg") ?? "ffmpeg";

export function ffmpeg(input: Uint8Array, ...args: string[]): Buffer {
  const { success, stdout, stderr } = Bun.spawnSync([FFMPEG, "-loglevel", "error", ...args], { stdin: input });
  if (!success) throw new Error(`ffmpeg: ${stderr}`);
  return stdout;
}

const spoken = new Map<string, Buffer>();

/** Synthesized speech, as 16 kHz mono samples. */
export function speech(text = SENTENCE): Buffer {
  if (!spoken.has(text)) {
    // It must not look for a sound server.
    const env = { PATH: process.env.PATH, HOME: "/nonexistent", PULSE_SERVER: "unix:/nonexistent" };
    const { stdout } = Bun.spawnSync(["espeak-ng", "-v", "en-us", "-s", "150", "--stdout", text], { env });
    spoken.set(text, ffmpeg(stdout, "-i", "-", "-ar", `${RATE}`, "-f", "s16le", "-"));
  }
  return spoken.get(text) as Buffer;
}

export const silence = (seconds: number): Buffer => Buffer.alloc(seconds * BYTES_PER_SECOND);

export function noise(seconds: number, color = "pink", amplitude = 0.02): Buffer {
  const source = `anoisesrc=d=${seconds}:c=${color}:a=${amplitude}:r=${RATE}:seed=1`;
  return ffmpeg(silence(0), "-f", "lavfi", "-i", source, "-f", "s16le", "-");
}

/** An ALSA device that gives what is in a file or a pipe. */
const alsaDevice = (name: string, file: string): string => `
pcm.${name} { type plug; slave { rate ${RATE}; channels 1; format S16_LE
  pcm { type file; slave.pcm null; file /dev/null; infile "${file}"; format raw } } }`;

interface Upload {
  fields: Record<string, string>;
  wav: Buffer;
  key: string | null;
}

/** An app whose microphones are files, and whose scripted server also transcribes. */
export class VoiceApp extends App {
  readonly uploads: Upload[] = [];
  reply: () => Response | Promise<Response> = () => Response.json({ text: " Hello\n there. " });

  /** `voice` is the body of `[voice]`, in which URL stands for the transcribing server. */
  constructor(voice: string, options: AppOptions = {}) {
    const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => this.transcribe(request) });
    super({ ...options, config: `[voice]\n${voice.replaceAll("URL", `"${server.url}v1"`)}` });
    this.owned.defer(() => server.stop(true));
    this.env.PULSE_SERVER = `unix:${this.root}/no-pulse`;
    const devices = alsaDevice("!default", join(this.home, "room")) + alsaDevice("live", join(this.home, "live"));
    writeFiles(this.home, { ".asoundrc": devices });
  }

  /** What the default device gives, at once. */
  hears(...sounds: Uint8Array[]): void {
    this.recordsWithRec();
    writeFiles(this.home, { room: Buffer.concat(sounds) });
  }

  /** Has the device "live" give a word, and then wait. */
  speaksOn(): void {
    this.recordsWithRec();
    const pipe = join(this.home, "live");
    Bun.spawnSync(["mkfifo", pipe]);
    const descriptor = openSync(pipe, "r+");
    this.owned.defer(() => closeSync(descriptor));
    writeSync(descriptor, speech().subarray(0, 60_000));
  }

  /** Leaves only these of the system's programs on the PATH. */
  keepsOnly(...programs: string[]): void {
    for (const name of programs) Bun.spawnSync(["ln", "-s", Bun.which(name) as string, join(this.bin, name)]);
    this.env.PATH = this.bin;
  }

  get leftovers(): string[] {
    return readdirSync(join(this.root, "tmp")).filter((name) => name.includes("voice"));
  }

  /** Starts a PulseAudio server whose default microphone says these, in real time, to whoever listens first. */
  async playsThroughPulse(...sounds: Uint8Array[]): Promise<void> {
    const socket = join(this.root, "pulse");
    const modules = [`native-protocol-unix socket=${socket} auth-anonymous=1`, "null-sink sink_name=room"];
    const flags = [
      "-n",
      "--exit-idle-time=-1",
      "--disable-shm",
      "--use-pid-file=no",
      "--realtime=no",
      "--high-priority=no",
    ];
    const options = { env: { ...this.env, PULSE_SERVER: `unix:${socket}` }, stderr: "ignore" } as const;
    this.env.PULSE_SERVER = options.env.PULSE_SERVER;
    this.owned.use(Bun.spawn(["pulseaudio", ...flags, ...modules.map((one) => `--load=module-${one}`)], options));
    const listed = (what: string) => Bun.spawn(["pactl", "list", "short", what], options).stdout.text();
    await eventually(() => listed("sources"));
    void eventually(() => listed("source-outputs")).then(() => {
      const format = ["--format=s16le", `--rate=${RATE}`, "--channels=1"];
      this.owned.use(Bun.spawn(["pacat", ...format], { ...options, stdin: Buffer.concat(sounds) }));
    });
  }

  /** ffmpeg reads a file device a sample at a time, which is too slow. When it fails, Chanto goes on to rec. */
  private recordsWithRec(): void {
    writeFiles(this.bin, { ffmpeg: "#!/bin/sh\nexit 1" });
  }

  private async transcribe(request: Request): Promise<Response> {
    if (new URL(request.url).pathname !== "/v1/audio/transcriptions") return new Response("No", { status: 404 });
    const { file, ...fields } = Object.fromEntries(await request.formData());
    const wav = Buffer.from(await (file as unknown as File).bytes());
    this.uploads.push({ fields: fields as Upload["fields"], wav, key: request.headers.get("authorization") });
    return this.reply();
  }
}

/** Runs a command that starts a dictation, and resolves to its text. */
export async function dictated(session: LocalSession, command = "/voice"): Promise<string | undefined> {
  const { seq } = await session.client.snapshot();
  const { problem } = await session.submit(command);
  if (problem) throw new Error(problem.message);
  const { dictation } = await session.event("dictation", (one) => one.seq > seq && one.dictation.phase === "ended");
  return "text" in dictation ? dictation.text : undefined;
}

export async function transcribed(session: LocalSession, file: Uint8Array): Promise<string> {
  return (await session.client.send("transcribe", { audio: file.toBase64() })).text;
}
