import type { ToolSpec } from "../protocol/model.ts";
import { bareCalls, type LeakedCall, taggedCalls } from "./leaked-calls.ts";

export interface MarkupSink {
  text(text: string): void;
  reasoning(text: string): void;
  call(call: LeakedCall): void;
}

type State =
  /** Nothing but space so far: reasoning or a bare JSON call may follow. */
  | "start"
  | "reasoning"
  | "text"
  /** The reply may be a call in bare JSON, which only its end will show. */
  | "json"
  | "call"
  /** Space and closing tags after a call are dropped. */
  | "after-call"
  /** The model has gone on to invent its call's result. */
  | "invented";

const THINK = "<think>";
const THINK_END = "</think>";
const CALL = "<tool_call>";
const CALL_END = "</tool_call>";
const FUNCTION = "<function=";
const RESPONSE = "<tool_response>";
const BARE_JSON = '{"name":';
const PROSE_AFTER_TAG = /^<tool_call>\s*[^\s<[{]/;
/** How many characters may be held back before it is clear whether they start something. */
const LONGEST_WAIT = 128;

/** Whether `text` has `mark` at its start, or may have once more arrives. */
function opens(text: string, mark: string): "yes" | "maybe" | "no" {
  return text.startsWith(mark) ? "yes" : mark.startsWith(text) ? "maybe" : "no";
}

/** Takes reasoning and tool calls out of a reply's text as it streams, holding back only what may be a tag. */
export class MarkupScanner {
  private state: State = "start";
  private pending = "";
  /** A call's text so far, less `pending`. */
  private held = "";
  /** The run of backticks or tildes that opened the code that the text is in. */
  private code = "";
  private called = false;

  constructor(
    private readonly tools: readonly ToolSpec[],
    private readonly sink: MarkupSink,
  ) {}

  feed(text: string): void {
    this.pending += text;
    while (this.pending && this.advance(false));
  }

  /** The text is over: whatever was held back is decided now. */
  flush(): void {
    while ((this.pending || this.held) && this.advance(true));
  }

  private take(length = this.pending.length): string {
    const taken = this.pending.slice(0, length);
    this.pending = this.pending.slice(length);
    return taken;
  }

  private enter(state: State): true {
    this.state = state;
    return true;
  }

  /** Deals with the front of the pending text. Returns false when it needs more. */
  private advance(final: boolean): boolean {
    switch (this.state) {
      case "start":
        return this.atStart(final);
      case "reasoning":
        return this.inReasoning(final);
      case "text":
        return this.inText(final);
      case "json":
        return final && this.endJson();
      case "call":
        return this.inCall(final);
      case "after-call":
        return this.afterCall(final);
      case "invented":
        this.take();
        return false;
    }
  }

  private atStart(final: boolean): boolean {
    const text = this.pending.trimStart();
    if (text.startsWith(THINK)) {
      this.pending = text.slice(THINK.length);
      return this.enter("reasoning");
    }
    const json = this.tools.length > 0 ? opens(text.slice(0, LONGEST_WAIT).replace(/^\[|\s/g, ""), BARE_JSON) : "no";
    if (json === "yes") return this.enter("json");
    const undecided = json === "maybe" || THINK.startsWith(text);
    if (undecided && !final && this.pending.length < LONGEST_WAIT) return false;
    this.pending = this.pending.replace(/^\s*\n/, "");
    return this.enter("text");
  }

  private inReasoning(final: boolean): boolean {
    const end = this.pending.indexOf(THINK_END);
    if (end >= 0) {
      this.sink.reasoning(this.take(end));
      this.take(THINK_END.length);
      return this.enter("start");
    }
    const tag = this.pending.lastIndexOf("<");
    const mayBeEnd = !final && tag >= 0 && THINK_END.startsWith(this.pending.slice(tag));
    this.sink.reasoning(this.take(mayBeEnd ? tag : undefined));
    return false;
  }

  private inText(final: boolean): boolean {
    const plain = this.tools.length > 0 ? this.pending.search(this.code.length === 1 ? /[`\n]/ : /[<`~]/) : -1;
    if (plain !== 0) {
      this.sink.text(this.take(plain < 0 ? undefined : plain));
      return true;
    }
    if (this.pending[0] !== "<") return this.atCodeMark(final);
    const marks = this.code ? [] : [CALL, FUNCTION, ...(this.called ? [RESPONSE] : [])];
    const found = marks.find((mark) => this.pending.startsWith(mark));
    if (found) return this.enter(found === RESPONSE ? "invented" : "call");
    if (!final && marks.some((mark) => mark.startsWith(this.pending))) return false;
    this.sink.text(this.take(1));
    return true;
  }

  /** Follows code fences and spans, where a tag is only an example. A span ends with its line. */
  private atCodeMark(final: boolean): boolean {
    const [mark] = /^(?:`+|~+|\n)/.exec(this.pending) as RegExpExecArray;
    if (mark !== "\n" && mark === this.pending && mark.length < LONGEST_WAIT && !final) return false;
    if (this.code) this.code = mark === "\n" || mark.startsWith(this.code) ? "" : this.code;
    else if (mark === "`" || mark.length >= 3) this.code = mark;
    this.sink.text(this.take(mark.length));
    return true;
  }

  private endJson(): boolean {
    const calls = bareCalls(this.pending.trim(), this.tools);
    if (calls.length === 0) return this.enter("text");
    this.take();
    return this.emit(calls);
  }

  /** A closing tag inside a JSON string is content, so a call ends at the first one that leaves it whole. */
  private inCall(final: boolean): boolean {
    const end = /<\/(?:tool_call|function)>/.exec(this.pending);
    if (!end && !final) {
      this.held += this.take(Math.max(0, this.pending.length - CALL_END.length));
      return this.held.length < LONGEST_WAIT && PROSE_AFTER_TAG.test(this.held) && this.release();
    }
    this.held += this.take(end ? end.index + end[0].length : undefined);
    const calls = taggedCalls(this.held, this.tools, final && !this.pending);
    if (!calls) return true;
    if (calls.length === 0) return this.release();
    this.held = "";
    return this.emit(calls);
  }

  /** What looked like a call is only text. */
  private release(): true {
    this.pending = this.held + this.pending;
    this.held = "";
    this.sink.text(this.take(1));
    return this.enter("text");
  }

  private emit(calls: LeakedCall[]): true {
    for (const call of calls) this.sink.call(call);
    this.called = true;
    return this.enter("after-call");
  }

  private afterCall(final: boolean): boolean {
    this.pending = this.pending.trimStart();
    const closing = opens(this.pending, CALL_END);
    if (closing === "no") return this.enter("text");
    if (closing === "maybe" && !final) return false;
    this.take(CALL_END.length);
    return true;
  }
}
