import { editable, Field } from "../editing/field.ts";
import type { Actions, Context } from "../keys/defaults.ts";
import type { Focus } from "../keys/focus.ts";
import type { Key } from "../keys/key.ts";
import { ListCursor } from "../list.ts";
import type { MenuItem } from "../menu.ts";
import type { Prompt } from "./prompt.ts";

/** ctrl+r: earlier prompts that hold every typed word, newest first. */
export class HistorySearch implements Focus {
  readonly field: Field = new Field();
  cursor = new ListCursor();
  found: MenuItem[] = [];

  readonly actions: Actions = {
    "historySearch:next": () => this.cursor.step(1, this.found.length),
    "historySearch:previous": () => this.cursor.step(-1, this.found.length),
    "historySearch:accept": () => void this.accept(),
    "historySearch:execute": () => void (this.accept() && this.prompt.submit()),
    "historySearch:cancel": () => this.close(),
  };

  constructor(
    private readonly prompt: Prompt,
    private readonly close: () => void,
  ) {
    this.search();
  }

  contexts(): Context[] {
    return ["HistorySearch"];
  }

  press(key: Key): boolean {
    if (this.field.press(key)) this.search();
    return true;
  }

  paste(text: string): boolean {
    this.field.insertFlat(text);
    this.search();
    return true;
  }

  private search(): void {
    const words = this.field.text.split(/\s+/).map((word) => new RegExp(RegExp.escape(word), "i"));
    const entries = this.prompt.history.entries.filter((entry) => words.every((word) => word.test(entry)));
    this.found = entries.map((label) => ({ label }));
    this.cursor = new ListCursor();
  }

  private accept(): boolean {
    const entry = this.found[this.cursor.index];
    this.close();
    if (!entry) return false;
    this.prompt.clear();
    this.prompt.field.set(editable(entry.label));
    return true;
  }
}
