import { Failure } from "../../../protocol/problem.ts";
import { call, get } from "./api.ts";
import type { Composer } from "./composer.ts";
import { attempt, byId, complain } from "./dom.ts";

interface Voice {
  ready: boolean;
  sends_to?: string;
  max_secs: number;
}

/** Records in the browser, and puts the server's transcription in the prompt, unsent. */
export class Microphone {
  private readonly button = byId<HTMLButtonElement>("microphone");
  private voice?: Voice;
  /** Ends the recording under way. */
  private finish?: (keep: boolean) => void;

  constructor(private readonly composer: Composer) {
    this.button.addEventListener("click", () => (this.finish ? this.finish(true) : attempt(this.dictate())));
    const discard = (event: KeyboardEvent): void => {
      if (event.key !== "Escape" || !this.finish) return;
      event.stopPropagation();
      this.finish(false);
    };
    addEventListener("keydown", discard, true);
  }

  /** Shows the button if the server can transcribe. A browser has a microphone only for localhost and HTTPS. */
  async offer(): Promise<void> {
    this.voice = isSecureContext ? await get<Voice>("/voice").catch(() => undefined) : undefined;
    const host = this.voice?.sends_to;
    this.button.hidden = !this.voice?.ready;
    this.button.title = host ? `Dictate. The recording goes to ${host}` : "Dictate";
  }

  private async dictate(): Promise<void> {
    const field = byId<HTMLTextAreaElement>("draft");
    const { placeholder } = field;
    const show = (text: string, state: "idle" | "listening" | "waiting"): void => {
      field.placeholder = text;
      Object.assign(this.button, { ariaPressed: String(state === "listening"), disabled: state === "waiting" });
    };
    complain();
    try {
      show("Waiting for the microphone…", "waiting");
      const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error: Error) => {
        throw new Failure(`Cannot use the microphone: ${error.message}`, {
          fix: "Allow it in the browser's settings.",
        });
      });
      const host = this.voice?.sends_to;
      show(`Listening${host ? `, for ${host}` : ""}. Press the microphone to finish`, "listening");
      const recording = await this.record(stream);
      if (!recording) return;
      show("Transcribing…", "waiting");
      const { text } = await (await call("/voice/transcribe", { method: "POST", body: recording })).json();
      if (!text) throw new Failure("No speech was heard.");
      this.composer.append(text);
      this.composer.focus();
    } finally {
      show(placeholder, "idle");
    }
  }

  /** Resolves to nothing if it is discarded. */
  private async record(stream: MediaStream): Promise<Blob | undefined> {
    const wanted = Promise.withResolvers<boolean>();
    const limit = setTimeout(wanted.resolve, (this.voice?.max_secs ?? 0) * 1000, true);
    try {
      const recorder = new MediaRecorder(stream);
      const recorded = new Promise<Blob>((resolve) =>
        recorder.addEventListener("dataavailable", ({ data }) => resolve(data)),
      );
      this.finish = wanted.resolve;
      recorder.start();
      const keep = await wanted.promise;
      recorder.stop();
      return keep ? await recorded : undefined;
    } finally {
      this.finish = undefined;
      clearTimeout(limit);
      for (const track of stream.getTracks()) track.stop();
    }
  }
}
