import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { environment } from "../../config/environment.ts";
import { runProcess } from "../../platform/process.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import { MAX_AUDIO_BYTES } from "../../protocol/requests/voice.ts";
import { openEngine, wordsIn } from "./engine.ts";
import { findProgram, INSTALL_FFMPEG, inPrivateFolder } from "./programs.ts";
import { BYTES_PER_SECOND, FFMPEG_FORMAT, FFMPEG_QUIET, soundOfWav } from "./wav.ts";

/** ffmpeg also reads playlists, which could name any file or address. */
const ONLY_SOUND = ["-protocol_whitelist", "file", "-format_whitelist", "wav,matroska,ogg,mov,mp3,flac"];
const TIMEOUT_MS = 60_000;
/** A browser's timer stops its recording a little late. */
const LEEWAY_SECS = 2;

async function decode(bytes: Buffer, seconds: number, config: Config, signal: AbortSignal): Promise<Uint8Array> {
  const ffmpeg = findProgram("ffmpeg", config);
  if (!ffmpeg) throw new Failure("Only a 16 kHz mono WAV can be read without ffmpeg.", { fix: INSTALL_FFMPEG });
  return inPrivateFolder(async (cwd) => {
    // An MP4 may have its index at its end, so a pipe will not do.
    await Bun.write(join(cwd, "given"), bytes);
    const argv = [ffmpeg, ...FFMPEG_QUIET, ...ONLY_SOUND, "-i", "given", "-t", `${seconds}`, ...FFMPEG_FORMAT, "sound"];
    const { exitCode, stderr } = await runProcess(argv, {
      cwd,
      env: environment(config),
      signal,
      timeoutMs: TIMEOUT_MS,
    });
    signal.throwIfAborted();
    if (exitCode === 0) return Bun.file(join(cwd, "sound")).bytes();
    throw new UsageFailure("The recording cannot be read.", {
      fix: "Send a whole WAV, WebM, Ogg, MP4, MP3 or FLAC file.",
      detail: stderr,
    });
  });
}

/** The words in a sound file that a client sent. A fault of the file's own is a `UsageFailure`. */
export async function transcribeUpload(base64: string, config: Config, signal: AbortSignal): Promise<string> {
  const engine = openEngine(config);
  if (Buffer.byteLength(base64, "base64") > MAX_AUDIO_BYTES)
    throw new UsageFailure(`The recording is over ${MAX_AUDIO_BYTES / 2 ** 20} MB.`, { fix: "Send a shorter one." });
  const { max_secs } = config.settings.voice;
  const longest = max_secs + LEEWAY_SECS;
  const bytes = Buffer.from(base64, "base64");
  const sound = soundOfWav(bytes) ?? (await decode(bytes, longest + 1, config, signal));
  if (sound.length <= longest * BYTES_PER_SECOND) return wordsIn(sound, engine, signal);
  throw new UsageFailure(`The recording is longer than ${max_secs} s.`, {
    fix: "Send a shorter one, or raise voice.max_secs.",
  });
}
