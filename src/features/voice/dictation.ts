import type { Runtime } from "../../agent/runtime.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { Dictation } from "../../protocol/requests/voice.ts";
import { type Engine, openEngine, wordsIn } from "./engine.ts";
import { record } from "./record.ts";
import { recordersFor } from "./recorders.ts";

const METER_SECS = 0.1;
const RETRY = "/voice retry tries this recording again; /reload first if you change a setting.";

/** A session's microphone. It takes one dictation at a time, beside whatever else is going on. */
class Microphone {
  private current?: { stop: AbortController; discard: AbortController; done: Promise<void> };
  /** The last recording, if it could not be transcribed. It is never on disk. */
  private failed?: Uint8Array;

  constructor(private readonly runtime: Runtime) {}

  /** Whatever is missing is said before the user has spoken. */
  toggle(): void {
    if (this.current) return void this.current.stop.abort();
    const engine = openEngine(this.runtime.config);
    recordersFor(this.runtime.config);
    this.begin(engine);
  }

  retry(): void {
    if (this.current || !this.failed) throw new Failure("There is no failed recording to try again.");
    this.begin(openEngine(this.runtime.config), this.failed);
  }

  async discard(): Promise<void> {
    this.current?.discard.abort();
    await this.current?.done;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.discard();
  }

  private show(dictation: Dictation): void {
    this.runtime.emit({ type: "dictation", dictation });
  }

  private begin(engine: Engine, sound?: Uint8Array): void {
    const [stop, discard] = [new AbortController(), new AbortController()];
    const { signal } = discard;
    this.failed = undefined;
    const done = Promise.resolve(sound ?? this.listen(engine, AbortSignal.any([stop.signal, signal])))
      .then((recorded) => this.transcribe(recorded, engine, signal))
      .catch((error: unknown) => void (signal.aborted || this.runtime.notify("error", toProblem(error))))
      .then((text) => {
        this.current = undefined;
        this.show({ phase: "ended", text: signal.aborted ? undefined : text });
      });
    this.current = { stop, discard, done };
  }

  private async listen({ sendsTo }: Engine, stop: AbortSignal): Promise<Uint8Array> {
    this.show({ phase: "starting", sendsTo });
    let next = 0;
    const { sound, cutShort } = await record(this.runtime.config, {
      stop,
      onSound: ({ seconds, level }) => {
        if (seconds < next) return;
        next = seconds + METER_SECS;
        this.show({ phase: "listening", sendsTo, seconds, level });
      },
    });
    if (cutShort) this.runtime.notify("warning", cutShort);
    return sound;
  }

  private async transcribe(sound: Uint8Array, engine: Engine, signal: AbortSignal): Promise<string | undefined> {
    signal.throwIfAborted();
    this.show({ phase: "transcribing", sendsTo: engine.sendsTo });
    try {
      const text = await wordsIn(sound, engine, signal);
      if (!text) this.runtime.notify("info", "No speech was heard.");
      return text || undefined;
    } catch (error) {
      signal.throwIfAborted();
      this.failed = sound;
      const { message, fix, detail } = toProblem(error);
      throw new Failure(message, { fix: fix ? `${fix}\n${RETRY}` : RETRY, detail });
    }
  }
}

export const microphone = (runtime: Runtime): Microphone => new Microphone(runtime);
