import type { Dictation } from "../../protocol/requests/voice.ts";
import { dictationLabel, FINISHING_COMMAND } from "../../view/dictation.ts";
import type { Keyboard } from "./keyboard.ts";

interface Surroundings {
  keyboard: Keyboard;
  /** The key to name for discarding. */
  cancelKey: string;
  send(action: "toggle" | "discard"): void;
  hint(text: string): void;
}

/** The line's side of a dictation. Each phase is said once. */
export class Dictating {
  private phase: Dictation["phase"] = "ended";

  constructor(private readonly around: Surroundings) {}

  toggle(): void {
    this.around.send("toggle");
  }

  /** Takes an entered line, or `null` for a cancel, if a dictation is on. A draft that is about to grow is not sent. */
  take(line: string | null): boolean {
    if (this.phase === "ended") return false;
    const { keyboard, send } = this.around;
    send(line === null ? "discard" : "toggle");
    if (line && !FINISHING_COMMAND.test(line) && !keyboard.setDraft(line)) keyboard.insert(line);
    return true;
  }

  apply(dictation: Dictation): void {
    const { keyboard, hint, cancelKey } = this.around;
    if (dictation.phase === this.phase) return;
    this.phase = dictation.phase;
    const enter = (does: string): string => `enter ${does} · ${cancelKey} discards`;
    if (dictation.phase === "listening") hint(`${dictationLabel(dictation, false)} · ${enter("finishes")}`);
    else if (dictation.phase !== "ended") hint(dictationLabel(dictation, false));
    else if (!dictation.text) hint("Nothing was dictated");
    else if (!keyboard.insert(dictation.text)) hint(`Heard: ${dictation.text}\n${enter("sends it")}`);
  }
}
