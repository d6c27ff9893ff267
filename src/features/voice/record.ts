import type { Config } from "../../config/config.ts";
import { environment } from "../../config/environment.ts";
import { startProcess, waitFor } from "../../platform/process.ts";
import { Failure } from "../../protocol/problem.ts";
import { complaint } from "./programs.ts";
import { deviceHint, type Recorder, recordersFor } from "./recorders.ts";
import { SpeechDetector } from "./speech.ts";
import { BYTES_PER_SECOND } from "./wav.ts";

/** A pause counts only once speech has begun. Until then, it may be this long. */
const FIRST_WORD_SECS = 10;
/** A device that stalls is given up on this long after `max_secs`. */
const STALL_SECS = 10;
const STOP_GRACE_MS = 500;
const SLICE_BYTES = BYTES_PER_SECOND / 10;
const KEPT_ERROR_CHARS = 2000;

export interface Recording {
  sound: Uint8Array;
  /** Why it ended before the speaker did. */
  cutShort?: string;
}

interface Listener {
  /** Ends the recording. What it has so far is kept. */
  stop: AbortSignal;
  onSound(heard: SpeechDetector): void;
}

async function recordWith({ name, argv, env }: Recorder, config: Config, listener: Listener): Promise<Recording> {
  const { silence_secs, max_secs } = config.settings.voice;
  const maxBytes = Math.ceil(max_secs * BYTES_PER_SECOND);
  const heard = new SpeechDetector();
  const chunks: Uint8Array[] = [];
  const enough = Promise.withResolvers<void>();
  let size = 0;
  let errors = "";
  let paused = false;

  function hear(slice: Uint8Array): void {
    if (paused || size >= maxBytes) return;
    chunks.push(slice);
    size += slice.length;
    const { seconds, speech } = heard.add(slice);
    const patience = speech ? silence_secs : Math.max(silence_secs, FIRST_WORD_SECS);
    paused = silence_secs > 0 && seconds - (speech?.to ?? 0) >= patience;
    if (paused || size >= maxBytes) enough.resolve();
    else listener.onSound(heard);
  }
  const options = { env: { ...environment(config), ...env }, graceMs: STOP_GRACE_MS };
  const child = startProcess(argv, options, (chunk, stream) => {
    if (stream === "stderr") errors = (errors + Buffer.from(chunk)).slice(-KEPT_ERROR_CHARS);
    // Sound that has piled up may hold a whole pause.
    else for (let at = 0; at < chunk.length; at += SLICE_BYTES) hear(chunk.subarray(at, at + SLICE_BYTES));
  });
  const ending = await waitFor(
    Promise.race([enough.promise, child.exited]),
    (max_secs + STALL_SECS) * 1000,
    listener.stop,
  );
  await child.kill();

  const sound = Buffer.concat(chunks, Math.min(size, maxBytes));
  if (heard.dead && heard.seconds >= 1)
    throw new Failure("The microphone gives no sound at all: it may be muted.", { fix: deviceHint() });
  if (ending === "abort" || paused) return { sound };
  if (size >= maxBytes) return { sound, cutShort: `The recording reached voice.max_secs, ${max_secs} s.` };
  const reason = ending === "timeout" ? "the device stalled" : complaint(errors.replaceAll(`${argv[0]} `, ""));
  if (size > 0) return { sound, cutShort: `${name} stopped early: ${reason}.` };
  throw new NoDevice(`No microphone could be opened. ${name}: ${reason}.`, { fix: deviceHint(), detail: errors });
}

class NoDevice extends Failure {}

/** Records into memory until a pause, the time limit or `stop`, with the first recorder that opens a microphone. */
export async function record(config: Config, listener: Listener): Promise<Recording> {
  let failure: unknown;
  for (const recorder of recordersFor(config)) {
    try {
      return await recordWith(recorder, config, listener);
    } catch (error) {
      if (!(error instanceof NoDevice)) throw error;
      failure = error;
    }
  }
  throw failure;
}
