import type { Ui } from "../ui.ts";

/** Earlier prompts, newest first, and the place that ↑ and ↓ have reached in them. */
export class History {
  entries: string[] = [];
  /** Set until the saved prompts are in. */
  loading?: Promise<void>;
  /** -1 is the draft that the user left to look back. */
  private place = -1;
  private draft = "";
  private asked = false;

  constructor(private readonly ui: Ui) {}

  /** Only the first call does anything. */
  load(): void {
    if (this.asked) return;
    this.asked = true;
    this.loading = this.ui.session.client
      .send("promptHistory")
      .then((saved) => {
        this.entries = [...new Set([...this.entries, ...saved])];
      })
      .finally(() => {
        this.loading = undefined;
      });
    this.ui.attempt(this.loading);
  }

  /** `whole` has the pastes written out, since their tags mean nothing to another session. */
  remember(text: string, whole: string): void {
    if (!text.trim()) return;
    this.entries = [text, ...this.entries.filter((entry) => entry !== text)];
    this.place = -1;
    this.ui.attempt(this.ui.session.client.send("rememberPrompt", { text: whole }));
  }

  /** Whether this is an entry that was recalled and not changed since. */
  isShowing(text: string): boolean {
    return this.entries[this.place] === text;
  }

  /** The next older (1) or newer (-1) text. An edited entry counts as the draft, so it is not lost. */
  step(direction: 1 | -1, current: string): string | undefined {
    if (!this.isShowing(current)) [this.place, this.draft] = [-1, current];
    const place = this.place + direction;
    if (place < -1 || place >= this.entries.length) return undefined;
    this.place = place;
    return this.entries[place] ?? this.draft;
  }
}
