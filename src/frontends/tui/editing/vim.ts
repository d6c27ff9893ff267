import type { Key } from "../keys/key.ts";
import { graphemes, lineEnd, lineStart, nextGrapheme, previousGrapheme } from "./boundaries.ts";
import type { Editor } from "./editor.ts";
import { endOfRun, firstNonBlank, move, textObject } from "./vim-motions.ts";

/** An optional count, operator and second count, then what they act on. */
const COMMAND = /^([1-9]\d{0,3})?([dcy])?([1-9]\d{0,3})?(.*)$/su;
const SHORTHANDS: Record<string, string> = { x: "dl", X: "dh", D: "d$", C: "c$", s: "cl", S: "cc", Y: "yy" };

/** Part of the text. Whole lines end before their last line break. */
type Range = [from: number, to: number, lines?: boolean];

/** Vim's normal and visual modes over an editor. Insert mode is the editor's own keys. */
export class Vim {
  mode: "insert" | "normal" = "insert";
  private pending = "";
  private register = { text: "", lines: false };
  /** The last change and what was typed after it, for `.`. */
  private last = { command: "", typed: "" };
  private insertedFrom = 0;
  /** Where visual mode began. It lasts for as long as the text stays the same. */
  private anchor?: { at: number; lines: boolean; text: string };

  constructor(private readonly editor: Editor) {}

  get selection(): Range | undefined {
    const { anchor } = this;
    const { text, caret } = this.editor;
    if (this.mode === "insert" || anchor?.text !== text) return undefined;
    const [from, to] = [Math.min(caret, anchor.at), Math.max(caret, anchor.at)];
    return anchor.lines ? [lineStart(text, from), lineEnd(text, to), true] : [from, nextGrapheme(text, to)];
  }

  get label(): string {
    const { selection } = this;
    return selection ? `VISUAL${selection[2] ? " LINE" : ""}` : this.mode.toUpperCase();
  }

  /** Returns whether Vim used the key. */
  press(key: Key): boolean {
    const { selection } = this;
    if (!selection) this.anchor = undefined;
    if (key.stroke === "escape") return this.escape();
    if (this.mode === "insert") return false;
    const typed = key.stroke === "backspace" ? "h" : key.text;
    if (!typed) return false;
    const command = this.pending + typed;
    const before = this.editor.text;
    const outcome = selection ? this.runVisual(command, selection) : this.run(command);
    this.pending = outcome === "incomplete" ? command : "";
    const changed = this.editor.text !== before || outcome === "insert";
    if (changed && !/^\d*[u.]$/.test(command)) this.last = { command: selection ? "" : command, typed: "" };
    if (outcome === "insert") [this.mode, this.insertedFrom] = ["insert", this.editor.caret];
    else if (this.editor.caret === lineEnd(this.editor.text, this.editor.caret)) this.go("h");
    return outcome !== "edge";
  }

  private escape(): boolean {
    const used = this.mode === "insert" || this.pending !== "" || this.anchor !== undefined;
    if (this.mode === "insert") {
      this.last.typed = this.editor.text.slice(this.insertedFrom, this.editor.caret);
      this.go("h");
    }
    [this.mode, this.pending, this.anchor] = ["normal", "", undefined];
    return used;
  }

  private go(motion: string, count = 1): boolean {
    const target = move(this.editor.text, this.editor.caret, motion, count);
    if (target) this.editor.caret = target.at;
    return target !== undefined;
  }

  /** "edge" is `j` or `k` with no line to go to. */
  private run(command: string): "incomplete" | "insert" | "edge" | undefined {
    const { editor } = this;
    const [, first = "1", operator, second = "1", rest = ""] = COMMAND.exec(command) ?? [];
    const count = Math.min(Number(first) * Number(second), 9999);
    if (/^[fFtTgr]?$/.test(rest) || (operator && /^[ia]$/.test(rest))) return "incomplete";
    if (operator) return this.operate(operator, this.range(operator, rest, count));
    if (SHORTHANDS[rest]) return this.run(count + SHORTHANDS[rest]);
    if (/^[iaIAoO]$/.test(rest)) return this.open(rest);
    if (rest === "u") editor.undo();
    else if (/^v$/i.test(rest)) this.anchor = { at: editor.caret, lines: rest === "V", text: editor.text };
    else if (rest === ".") this.repeat();
    else if (rest === "p" || rest === "P") this.put(rest === "p", count);
    else if (rest === "J") this.join();
    else if (rest === "~" || rest.startsWith("r"))
      this.overwrite(rest, move(editor.text, editor.caret, "l", count)?.at ?? editor.caret);
    else if (!this.go(rest, count) && /^[jk]$/.test(command)) return "edge";
    return undefined;
  }

  private runVisual(command: string, selection: Range): "incomplete" | "insert" | undefined {
    const [, count = "1", rest = ""] = /^([1-9]\d{0,3})?(.*)$/su.exec(command) ?? [];
    if (/^[fFtTgria]?$/.test(rest)) return "incomplete";
    if (!/^(?:[dxcsypP~]|r.+)$/u.test(rest)) return void this.select(rest, Number(count));
    const { editor, register } = this;
    const [from, to, lines] = selection;
    this.anchor = undefined;
    editor.caret = from;
    if (/^[dxcsy]$/.test(rest)) return this.operate({ x: "d", s: "c" }[rest] ?? rest, selection);
    if (/^p$/i.test(rest)) editor.replace(from, to, register.lines && !lines ? `\n${register.text}\n` : register.text);
    else this.overwrite(rest, to);
    editor.caret = from;
    return undefined;
  }

  /** The keys of visual mode that change only what is selected. */
  private select(command: string, count: number): void {
    const { editor, anchor } = this;
    if (!anchor) return;
    const object = /^[ia]./.test(command) && textObject(editor.text, editor.caret, command);
    if (object && object[0] < object[1])
      [anchor.at, editor.caret, anchor.lines] = [object[0], previousGrapheme(editor.text, object[1]), false];
    else if (command === "o") [anchor.at, editor.caret] = [editor.caret, anchor.at];
    else if (command === (anchor.lines ? "V" : "v")) this.anchor = undefined;
    else if (/^v$/i.test(command)) anchor.lines = !anchor.lines;
    else this.go(command, count);
  }

  private open(how: string): "insert" {
    this.go({ a: "l", I: "^", A: "$", o: "$", O: "0" }[how] ?? "");
    if (how === "o" || how === "O") this.editor.insert("\n");
    if (how === "O") this.editor.caret--;
    return "insert";
  }

  private repeat(): void {
    if (this.run(this.last.command) !== "insert") return;
    this.editor.insert(this.last.typed);
    this.go("h");
  }

  private range(operator: string, object: string, count: number): Range | undefined {
    const { text, caret } = this.editor;
    if (/^[ia]./.test(object)) return textObject(text, caret, object);
    if (operator === "c" && /^w$/i.test(object)) {
      return [caret, endOfRun(text, (count > 1 && move(text, caret, object, count - 1)?.at) || caret, object === "W")];
    }
    const here = { at: caret, reach: "lines" };
    const target =
      object === operator ? (count > 1 && move(text, caret, "j", count - 1)) || here : move(text, caret, object, count);
    if (!target) return undefined;
    const [from, to] = [Math.min(caret, target.at), Math.max(caret, target.at)];
    if (target.reach === "lines") return [lineStart(text, from), lineEnd(text, to), true];
    if (/^w$/i.test(object) && count === 1) return [from, Math.min(to, lineEnd(text, from))];
    return [from, target.reach === "inclusive" ? nextGrapheme(text, to) : to];
  }

  private operate(operator: string, range: Range | undefined): "insert" | undefined {
    const { editor } = this;
    if (!range) return undefined;
    const [from, to, lines = false] = range;
    if (from < to || lines) this.register = { text: editor.text.slice(from, to), lines };
    if (operator === "y") {
      if (!lines) editor.caret = from;
    } else if (operator === "d" && lines) {
      editor.replace(to === editor.text.length ? Math.max(0, from - 1) : from, to + 1, "");
      editor.caret = firstNonBlank(editor.text, editor.caret);
    } else {
      editor.replace(from, to, "");
    }
    return operator === "c" ? "insert" : undefined;
  }

  private put(after: boolean, count: number): void {
    const { editor, register } = this;
    if (!register.lines) {
      if (after) this.go("l");
      editor.insert(register.text.repeat(count));
      this.go("h");
      return;
    }
    this.go(after ? "$" : "0");
    const start = editor.caret + (after ? 1 : 0);
    editor.insert((after ? `\n${register.text}` : `${register.text}\n`).repeat(count));
    editor.caret = start;
  }

  private join(): void {
    const { editor } = this;
    const end = lineEnd(editor.text, editor.caret);
    if (end === editor.text.length) return;
    editor.replace(end, firstNonBlank(editor.text, end + 1), " ");
    editor.caret = end;
  }

  /** `~` and `r`, from the caret on. */
  private overwrite(command: string, to: number): void {
    const { editor } = this;
    const flip = (one: string): string => (one === one.toLowerCase() ? one.toUpperCase() : one.toLowerCase());
    const old = graphemes(editor.text.slice(editor.caret, to));
    editor.replace(
      editor.caret,
      to,
      old.map((one) => (command === "~" || one === "\n" ? flip(one) : command.slice(1))).join(""),
    );
    if (command !== "~" && old.length > 0) editor.caret = previousGrapheme(editor.text, editor.caret);
  }
}
