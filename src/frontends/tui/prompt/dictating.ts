import type { Dictation } from "../../../protocol/requests/voice.ts";
import { dictationLabel, FINISHING_COMMAND, spaced } from "../../../view/dictation.ts";
import type { Span } from "../../../view/line.ts";
import { editable } from "../editing/field.ts";
import type { Key } from "../keys/key.ts";
import type { Ui } from "../ui.ts";
import type { Prompt } from "./prompt.ts";

/** The prompt's side of a dictation. The draft can be edited all the while. */
export class Dictating {
  private state?: Exclude<Dictation, { phase: "ended" }>;

  constructor(
    private readonly ui: Ui,
    private readonly prompt: Prompt,
  ) {}

  get label(): Span | undefined {
    const { state } = this;
    const fg = state?.phase === "listening" ? "error" : "accent";
    return state && { text: dictationLabel(state, this.ui.settings.animations), fg };
  }

  get keys(): string | undefined {
    return this.state && `${this.state.phase === "transcribing" ? "" : "enter finishes · "}esc discards`;
  }

  toggle(): void {
    this.send("toggle");
  }

  /** Returns whether the key was for the dictation. Enter sends no draft that is about to grow. */
  press({ stroke }: Key, inPrompt: boolean): boolean {
    if (!this.state) return false;
    if (stroke === "escape" || stroke === "ctrl+c") this.send("discard");
    else if (stroke === "enter" && inPrompt && !FINISHING_COMMAND.test(this.prompt.field.text)) this.toggle();
    else return false;
    return true;
  }

  apply(dictation: Dictation): void {
    this.state = dictation.phase === "ended" ? undefined : dictation;
    if (dictation.phase === "ended" && dictation.text) this.ui.attempt(this.insert(dictation.text));
  }

  private async insert(text: string): Promise<void> {
    await this.prompt.returned;
    const { field } = this.prompt;
    field.insert(spaced(editable(text), field.text.slice(0, field.caret), field.text.slice(field.caret)));
    this.prompt.refresh();
  }

  private send(action: "toggle" | "discard"): void {
    this.ui.attempt(this.ui.session.client.send("dictate", { action }));
  }
}
