import { createInterface, type Interface, type Key } from "node:readline";
import { writeOut } from "../../platform/stdio.ts";
import { printable } from "../../platform/text.ts";
import { spaced } from "../../view/dictation.ts";

const PASTE_MARKS = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
/** The terminal shows nothing of a redraw until it is whole. */
const FRAME = { start: "\x1b[?2026h", end: "\x1b[?2026l" };
const ESCAPE_WAIT_MS = 50;
const HISTORY_LINES = 500;

export interface KeyboardOptions {
  /** Edit the line in place. Otherwise the terminal does, and nothing is ever redrawn. */
  editing: boolean;
  /** Newest first. */
  history?: string[];
  /** What tab completes at the start of a line. */
  words?: string[];
  /** A whole message, which may span lines. `typed` if it is known to hold no paste. */
  onText(text: string, typed: boolean): void;
  onKey(key: "ctrl+c" | "escape" | "ctrl+o" | "ctrl+space"): void;
  onEnd(): void;
}

/** The foot of a terminal: rows that still change, and the line being typed. Finished text is printed above them. */
export class Keyboard {
  /** The lines so far of a pasted or continued message. */
  private held: string[] = [];
  private pasting = false;
  private pasted = false;
  private rows: string[] = [];
  private label = "";
  private lines?: Interface;
  /** Readline works on this very array. */
  private readonly history: string[];

  constructor(private readonly options: KeyboardOptions) {
    this.history = options.history?.filter((text) => !text.includes("\n")) ?? [];
    this.open();
    process.on("SIGINT", this.interrupt);
    process.on("exit", this.close);
  }

  get draft(): string {
    return [...this.held, this.lines?.line ?? ""].join("\n");
  }

  /** Prints `finished`, which is whole lines, then puts `rows` and the prompt under it. */
  draw(finished: string, rows = this.rows, label = this.label): void {
    const { lines } = this;
    const shown = this.label;
    Object.assign(this, { rows, label });
    if (!lines?.terminal) {
      // A prompt cannot be erased here, so new text starts under it.
      if (finished || label !== shown) writeOut(lines ? `${shown && "\n"}${finished}${label}` : finished);
      return;
    }
    const prompt = [...rows, this.held.length > 0 ? "  " : label].join("\n");
    if (!finished && prompt === lines.getPrompt()) return;
    writeOut(FRAME.start + eraseFoot(lines) + finished);
    // Readline would first move up over the rows that it last drew, and has no call for forgetting them.
    Object.assign(lines, { prevRows: 0 });
    lines.setPrompt(prompt);
    lines.prompt(true);
    writeOut(FRAME.end);
  }

  /** Replaces what is being typed. False where the terminal holds the line, so that it cannot be set. */
  setDraft(text: string): boolean {
    const { lines } = this;
    if (!lines?.terminal) return false;
    const all = printable(text).split("\n");
    lines.write(null, { ctrl: true, name: "e" });
    lines.write(null, { ctrl: true, name: "u" });
    this.held = all.slice(0, -1);
    this.draw(this.held.map((line) => `  ${line}\n`).join(""));
    lines.write(all.at(-1) ?? "");
    return true;
  }

  /** Adds words at the cursor. False where the terminal holds the line: they then go ahead of the next one. */
  insert(words: string): boolean {
    const { lines } = this;
    if (lines?.terminal) lines.write(spaced(words, lines.line.slice(0, lines.cursor), lines.line.slice(lines.cursor)));
    else this.held.push(words);
    return lines?.terminal ?? false;
  }

  /** Clears what is being typed, and leaves it in the history. */
  discardDraft(): void {
    this.history.unshift(this.draft.replaceAll("\n", " "));
    if (!this.setDraft("")) this.held = [];
  }

  /** Reads a line that is neither shown nor kept. `null` if the user gives up. */
  async readSecret(label: string, signal: AbortSignal): Promise<string | null> {
    this.release();
    const { promise, resolve } = Promise.withResolvers<string | null>();
    let secret = "";
    const type = (chunk: Buffer): void => {
      for (const character of Bun.stripANSI(chunk.toString())) {
        if (character === "\x03" || character === "\x04") resolve(null);
        else if (character === "\r" || character === "\n") resolve(secret);
        else secret = character === "\x7f" || character === "\b" ? secret.slice(0, -1) : secret + character;
      }
    };
    signal.addEventListener("abort", () => resolve(null));
    process.stdin.setRawMode(true).on("data", type).resume();
    writeOut(label);
    await promise;
    process.stdin.off("data", type).setRawMode(false);
    writeOut("\n");
    this.open();
    return promise;
  }

  readonly close = (): void => {
    this.release();
    process.off("SIGINT", this.interrupt).off("exit", this.close);
  };

  private open(): void {
    const { editing, words = [] } = this.options;
    this.lines = createInterface({
      input: process.stdin,
      output: process.stdout,
      terminal: editing,
      prompt: "",
      history: this.history,
      historySize: HISTORY_LINES,
      escapeCodeTimeout: ESCAPE_WAIT_MS,
      completer: (typed: string) => [typed ? words.filter((word) => word.startsWith(typed)) : [], typed],
    });
    this.lines.on("line", this.takeLine).on("SIGINT", this.interrupt).on("close", this.end);
    // Readline pauses for ctrl+z and leaves it to us to carry on.
    this.lines.on("SIGCONT", () => this.lines?.prompt(true));
    // A closed terminal fails reads with EIO.
    this.lines.on("error", this.end);
    if (!editing) return;
    process.stdin.prependListener("keypress", this.seeKey);
    writeOut(PASTE_MARKS.on);
  }

  private release(): void {
    const { lines } = this;
    if (!lines) return;
    if (lines.terminal) writeOut(eraseFoot(lines) + PASTE_MARKS.off);
    else if (this.label) writeOut("\n");
    process.stdin.off("keypress", this.seeKey);
    lines.off("close", this.end).close();
    Object.assign(this, { lines: undefined, label: "" });
  }

  private readonly end = (): void => {
    this.release();
    setTimeout(this.options.onEnd);
  };

  private readonly interrupt = (): void => this.options.onKey("ctrl+c");

  /** Runs before readline sees the key. */
  private readonly seeKey = (_: unknown, { name, ctrl, sequence }: Key): void => {
    if (name === "paste-start" || name === "paste-end") this.pasting = name === "paste-start";
    this.pasted ||= this.pasting;
    // A paste that fills its last row leaves the terminal's cursor there, and readline's on the next.
    if (name === "paste-end" && this.lines?.getCursorPos().cols === 0) writeOut(" \r");
    // Only the typed line may stay on the screen.
    if (name === "return" || name === "enter") this.draw("", []);
    if (name === "escape") this.options.onKey("escape");
    if (name === "o" && ctrl) this.options.onKey("ctrl+o");
    if (sequence === "\0") this.options.onKey("ctrl+space");
  };

  private readonly takeLine = (line: string): void => {
    const continued = !this.pasting && line.endsWith("\\");
    this.held.push(continued ? line.slice(0, -1) : line);
    this.lines?.setPrompt("");
    if (continued || this.pasting) {
      this.draw("");
      return;
    }
    this.label = "";
    // Several lines can come in one read, and each must meet the question that the one before it led to.
    setTimeout(this.options.onText, 0, this.held.splice(0).join("\n"), this.options.editing && !this.pasted);
    this.pasted = false;
  };
}

function eraseFoot(lines: Interface): string {
  const { rows } = lines.getCursorPos();
  return `${rows > 0 ? `\x1b[${rows}A` : ""}\r\x1b[J`;
}
