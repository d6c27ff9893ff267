import { byId, complain, isTouchScreen } from "./dom.ts";
import { Suggestions } from "./suggestions.ts";

const joined = (texts: readonly (string | null)[]): string => texts.filter((text) => text?.trim()).join("\n\n");

/** The prompt box. The browser stores its text until the server has taken it. */
export class Composer {
  private readonly field = byId<HTMLTextAreaElement>("draft");
  readonly suggestions = new Suggestions(this.field);
  /** Where the draft is stored. */
  private key?: string;
  /** Sent, and not yet accepted. */
  private readonly inFlight = new Set<{ key?: string; text: string }>();

  constructor(private readonly send: (text: string) => Promise<void>) {
    this.field.addEventListener("input", () => this.changed());
    this.field.addEventListener("keydown", (event) => this.press(event));
    byId("composer").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.submit();
    });
  }

  get hasText(): boolean {
    return this.field.value.trim() !== "";
  }

  focus(): void {
    if (!isTouchScreen()) this.field.focus();
  }

  /** Shows the draft that is stored under `name`. With `carry`, what is in the box moves there too. */
  use(name: string, carry: boolean): void {
    const [before, key] = [this.key, `draft:${name}`];
    if (key === before) return;
    const moves = carry || before === undefined;
    if (moves && before) localStorage.removeItem(before);
    for (const sent of this.inFlight) if (moves && sent.key === before) sent.key = key;
    this.key = key;
    this.field.value = joined([localStorage.getItem(key), moves ? this.field.value : null]);
    this.changed();
  }

  /** Puts texts back, before whatever has been typed since. */
  restore(texts: readonly string[]): void {
    const { value } = this.field;
    this.field.value = joined([...texts.filter((text) => text !== value), value]);
    this.changed();
  }

  append(text: string): void {
    this.field.value = `${this.field.value.trimEnd()} ${text}`.trimStart();
    this.changed();
  }

  private press(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const { key, shiftKey, ctrlKey, metaKey } = event;
    // A phone's keyboard has no shift+enter, so there enter is a new line.
    const sends = key === "Enter" && !shiftKey && (ctrlKey || metaKey || !isTouchScreen());
    if (!this.suggestions.press(event)) {
      if (!sends) return;
      void this.submit();
    }
    event.preventDefault();
    event.stopPropagation();
  }

  private async submit(): Promise<void> {
    if (!this.hasText) return;
    const sent = { key: this.key, text: this.field.value };
    this.inFlight.add(sent);
    this.field.value = "";
    this.changed();
    complain();
    const accepted = await this.send(sent.text).then(() => true, complain);
    this.inFlight.delete(sent);
    const { key, text } = sent;
    if (key === this.key) return accepted ? this.changed() : this.restore([text]);
    if (accepted && key) store(key, localStorage.getItem(key)?.replace(text, "").trim() ?? "");
  }

  private changed(): void {
    const { field, key } = this;
    field.style.height = "auto";
    field.style.height = `${field.scrollHeight}px`;
    byId<HTMLButtonElement>("send").disabled = !this.hasText;
    void this.suggestions.update();
    const unconfirmed = [...this.inFlight].filter((sent) => sent.key === key).map(({ text }) => text);
    if (key) store(key, joined([...unconfirmed, field.value]));
  }
}

function store(key: string, text: string): void {
  try {
    if (text) localStorage.setItem(key, text);
    else localStorage.removeItem(key);
  } catch {
    complain("The browser has no room to store this draft. Send or copy it before you leave the page.");
  }
}
