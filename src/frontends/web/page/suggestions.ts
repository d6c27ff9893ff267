import type { Client } from "../../../protocol/client.ts";
import type { CommandInfo } from "../../../protocol/requests/session.ts";
import {
  type Candidate,
  COMMAND_WORD,
  commandCandidate,
  MENTION_CHARS,
  MENTION_WORD,
  pathCandidate,
} from "../../../view/completion.ts";
import { html } from "../../../view/html/markup.ts";
import { matching } from "../../../view/matching.ts";
import { byId, onClick, render } from "./dom.ts";

/** The `/command` or `@file` list for the word at the caret. */
export class Suggestions {
  client?: Pick<Client, "send">;
  private readonly list = byId("suggestions");
  private items: Candidate[] = [];
  private index = 0;
  private word = "";
  private commands?: Promise<CommandInfo[]>;

  constructor(private readonly field: HTMLTextAreaElement) {
    // The prompt keeps the focus, and a phone its keyboard.
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    onClick(this.list, "index", (index) => this.accept(Number(index)));
    field.addEventListener("blur", () => this.offer([]));
  }

  async update(): Promise<void> {
    const { value, selectionStart: caret } = this.field;
    const command = COMMAND_WORD.exec(value);
    const mention = MENTION_WORD.exec(value.slice(Math.max(0, caret - MENTION_CHARS), caret));
    const word = (command ?? mention)?.[0] ?? "";
    this.word = word;
    // Commands come and go with the files that define them.
    if (!command) this.commands = undefined;
    if (!word) return this.offer([]);
    const found = command ? this.findCommands(word.slice(1)) : this.findPaths(mention?.[1] ?? mention?.[2] ?? "");
    const items = await found.catch(() => []);
    if (word === this.word) this.offer(items);
  }

  /** Returns whether the list took the key. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    const { items, index } = this;
    const chosen = items[index];
    if (!chosen || shiftKey) return false;
    if (key === "ArrowDown") this.offer(items, (index + 1) % items.length);
    else if (key === "ArrowUp") this.offer(items, (index + items.length - 1) % items.length);
    else if (key === "Escape") this.offer([]);
    else if (key === "Tab" || (key === "Enter" && this.completes(chosen))) this.accept(index);
    else return false;
    return true;
  }

  /** Whether enter means this suggestion, and not to send a word that is whole as it stands. */
  private completes({ text }: Candidate): boolean {
    return text.trimEnd() !== this.word && (this.index > 0 || text.startsWith(this.word) || text.startsWith("@"));
  }

  private async findCommands(typed: string): Promise<Candidate[]> {
    this.commands ??= this.client?.send("commands");
    const all = ((await this.commands) ?? []).toSorted((a, b) => a.name.localeCompare(b.name));
    return matching(all, typed, ({ name, aliases = [] }) => ({ names: [name, ...aliases] })).map(commandCandidate);
  }

  private async findPaths(query: string): Promise<Candidate[]> {
    return ((await this.client?.send("completePath", { query })) ?? []).map(pathCandidate);
  }

  private accept(index: number): void {
    const { field, word } = this;
    const end = word.startsWith("/") ? field.value.length : field.selectionStart;
    field.setRangeText(this.items[index]?.text ?? word, end - word.length, end, "end");
    field.dispatchEvent(new Event("input"));
  }

  private offer(items: Candidate[], index = 0): void {
    [this.items, this.index] = [items, index];
    const rows = items.map(
      ({ label, detail }, at) =>
        html`<div role="option" id="suggestion-${at}" data-index="${at}" aria-selected="${String(at === index)}"><span>${label}</span><small>${detail}</small></div>`,
    );
    render(this.list, rows);
    this.list.hidden = items.length === 0;
    this.field.setAttribute("aria-activedescendant", items.length > 0 ? `suggestion-${index}` : "");
    this.list.children[index]?.scrollIntoView({ block: "nearest" });
  }
}
