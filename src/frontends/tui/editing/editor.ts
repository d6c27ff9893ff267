import type { Key } from "../keys/key.ts";
import { lineEnd, lineStart, NON_SPACE, nextGrapheme, overWord, previousGrapheme } from "./boundaries.ts";

const UNDO_STEPS = 200;

/** A text and a caret, with readline's keys. Positions are string indexes, between graphemes. */
export class Editor {
  text = "";
  caret = 0;
  private killed = "";
  private readonly past: { text: string; caret: number }[] = [];
  private future: typeof this.past = [];
  /** Where the last typed character ended. Typing on from there joins its undo step. */
  private typedTo = -1;

  /** `atom` matches stretches, such as a paste's tag, that the caret steps over and backspace removes whole. */
  constructor(
    text = "",
    private readonly atom?: RegExp,
  ) {
    this.text = text;
    this.caret = text.length;
  }

  replace(from: number, to: number, text: string): void {
    if (from === to && text === "") return;
    const typing = from === to && text.length <= 2;
    if (!typing || from !== this.typedTo || /\s/.test(text)) {
      if (this.past.push({ text: this.text, caret: this.caret }) > UNDO_STEPS) this.past.shift();
    }
    this.future = [];
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.caret = from + text.length;
    this.typedTo = typing ? this.caret : -1;
  }

  insert(text: string): void {
    this.replace(this.caret, this.caret, text);
  }

  set(text: string): void {
    this.replace(0, this.text.length, text);
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  /** The atom that the caret is on or just after. */
  atomAtCaret(): { from: number; to: number } | undefined {
    return this.atoms().find(({ from, to }) => from <= this.caret && this.caret <= to);
  }

  /** Returns whether the key means anything to an editor. */
  press(key: Key): boolean {
    const { text, caret } = this;
    const target = MOTIONS.get(key.stroke)?.(text, caret);
    const reach = DELETIONS.get(key.stroke)?.(text, caret);
    if (key.text) this.insert(key.text);
    else if (target !== undefined) this.caret = this.outsideAtoms(target);
    else if (reach !== undefined) this.deleteTo(this.outsideAtoms(reach), KILLS.has(key.stroke));
    else if (key.stroke === "ctrl+y") this.insert(this.killed);
    else if (/^ctrl\+(shift\+)?[-_/]$|^cmd\+z$/.test(key.stroke)) this.undo();
    else if (key.stroke === "alt+_" || key.stroke === "shift+cmd+z") this.redo();
    else return false;
    return true;
  }

  private deleteTo(reach: number, keep: boolean): void {
    const [from, to] = reach < this.caret ? [reach, this.caret] : [this.caret, reach];
    if (keep && from < to) this.killed = this.text.slice(from, to);
    this.replace(from, to, "");
  }

  private atoms(): { from: number; to: number }[] {
    if (!this.atom) return [];
    return Array.from(this.text.matchAll(this.atom), ({ index, 0: match }) => ({
      from: index,
      to: index + match.length,
    }));
  }

  private outsideAtoms(target: number): number {
    const atom = this.atoms().find(({ from, to }) => from < target && target < to);
    if (!atom) return target;
    return target < this.caret ? atom.from : atom.to;
  }

  private travel(from: typeof this.past, to: typeof this.past): void {
    const state = from.pop();
    if (!state) return;
    to.push({ text: this.text, caret: this.caret });
    ({ text: this.text, caret: this.caret } = state);
    this.typedTo = -1;
  }
}

type Motion = (text: string, caret: number) => number;

function byStroke(rows: [strokes: string, motion: Motion][]): Map<string, Motion> {
  return new Map(rows.flatMap(([strokes, motion]) => strokes.split(" ").map((stroke) => [stroke, motion])));
}

const MOTIONS = byStroke([
  ["left ctrl+b", previousGrapheme],
  ["right ctrl+f", nextGrapheme],
  ["home ctrl+a cmd+left", lineStart],
  ["end ctrl+e cmd+right", lineEnd],
  ["alt+b alt+left ctrl+left", (text, caret) => overWord(text, caret, -1)],
  ["alt+f alt+right ctrl+right", (text, caret) => overWord(text, caret, 1)],
]);

/** Deletions whose text ctrl+y brings back. At the edge of a line, ctrl+u and ctrl+k take the line break. */
const KILLS = byStroke([
  ["ctrl+u cmd+backspace", (text, caret) => Math.min(lineStart(text, caret), previousGrapheme(text, caret))],
  ["ctrl+k", (text, caret) => Math.max(lineEnd(text, caret), nextGrapheme(text, caret))],
  ["ctrl+w", (text, caret) => overWord(text, caret, -1, NON_SPACE)],
  ["alt+backspace ctrl+backspace", (text, caret) => overWord(text, caret, -1)],
  ["alt+d alt+delete ctrl+delete", (text, caret) => overWord(text, caret, 1)],
]);

const DELETIONS = new Map([
  ...KILLS,
  ...byStroke([
    ["backspace shift+backspace ctrl+h", previousGrapheme],
    ["delete ctrl+d", nextGrapheme],
  ]),
]);
