import { closeSync, openSync, writeSync } from "node:fs";
import { printable } from "../../platform/text.ts";

/** Takes secrets out of text that arrives in pieces. */
export interface Censor {
  redact(text: string): string;
  /** The index from which `text` may hold the start of a secret whose end has not arrived. */
  unfinishedFrom(text: string): number;
}

/** Characters kept at each end of unread output. */
const KEPT = 64 * 1024;
/** Output is cleaned in batches of this size, or when it is read. */
const BATCH = 128 * 1024;
export const MAX_SPILL_BYTES = 32 * 1024 * 1024;

/** A command's output, in constant memory. Secrets go before anything is cut, so no cut can expose part of one. */
export class Output {
  /** The private file that holds the output, once some has had to be left out. */
  spillPath?: string;

  private readonly decoder = new TextDecoder();
  /** Not yet cleaned. */
  private raw = "";
  /** Cleaned and unread. Once it is long, its middle is dropped and `head` holds its start. */
  private unread = "";
  private head = "";
  private dropped = 0;
  /** The start of an unfinished line, if it has been read already. */
  private readAhead = "";
  private spillFile?: number;
  private spilled = 0;
  /** How much of `unread` is in the spill file. */
  private saved = 0;
  private ended = false;

  constructor(
    private readonly censor: Censor,
    private readonly newSpillPath: () => string,
  ) {}

  write(chunk: Uint8Array): void {
    this.raw += this.decoder.decode(chunk, { stream: true });
    if (this.raw.length > BATCH) this.clean();
  }

  end(): void {
    this.raw += this.decoder.decode();
    this.clean(true);
    this.ended = true;
    if (this.spillPath) this.spill();
    this.closeIfEnded();
  }

  /** The last of the unread output, which stays unread. */
  peek(length: number): string {
    this.clean();
    return (this.unread.slice(-length) + this.openLine()).slice(-length);
  }

  /** The whole lines within the first `length` characters of the unread output, which stays unread. */
  firstLines(length: number): string {
    this.clean();
    const start = (this.head || this.unread).slice(0, length);
    return start.slice(0, start.lastIndexOf("\n") + 1);
  }

  /** The output since the last read. If that is over `maxBytes`, its two ends, and a note of where the rest is. */
  read(maxBytes: number): string {
    this.clean();
    const open = this.openLine();
    let text = this.unreadText(open);
    if (this.dropped > 0 || Buffer.byteLength(text) > maxBytes) text = this.shorten(text, maxBytes);
    return this.markRead(open, text);
  }

  /** The lines since the last read that match. The others are passed over. */
  readMatching(filter: RegExp): string {
    this.clean();
    const open = this.openLine();
    // An unfinished line counts as read only once it has matched.
    const ahead = filter.test(open) ? open : "";
    const lines = this.unreadText(ahead)
      .split("\n")
      .filter((line) => line && filter.test(line));
    if (this.dropped > 0) lines.push(`[Some output came too fast to be searched. ${this.whereIsTheRest()}]`);
    return this.markRead(ahead, lines.join("\n"));
  }

  private unreadText(open: string): string {
    const text = this.head + this.unread + open;
    return text.startsWith(this.readAhead) ? text.slice(this.readAhead.length) : text;
  }

  private markRead(open: string, text: string): string {
    if (this.spillPath) this.spill();
    this.readAhead = open;
    this.head = this.unread = "";
    this.dropped = this.saved = 0;
    return text;
  }

  /** Moves whole lines from `raw` to `unread`, and part of a line only if it is very long. */
  private clean(all = false): void {
    const { raw } = this;
    if (!raw) return;
    const cut = all ? raw.length : this.safeCut();
    this.raw = raw.slice(cut);
    this.unread += this.censor.redact(forReading(raw.slice(0, cut)));
    if (this.unread.length <= 2 * KEPT) return;
    this.spill();
    const start = this.head ? 0 : KEPT;
    this.head ||= this.unread.slice(0, KEPT);
    this.dropped += Buffer.byteLength(this.unread.slice(start, -KEPT));
    this.unread = this.unread.slice(-KEPT);
    this.saved = KEPT;
  }

  private safeCut(): number {
    const { raw, censor } = this;
    // Going back to the start of a line can land inside a secret of several lines, so ask again from there.
    for (let cut = raw.length; cut > 0; ) {
      const safe = censor.unfinishedFrom(raw.slice(0, cut));
      const lineStart = safe === 0 ? 0 : raw.lastIndexOf("\n", safe - 1) + 1;
      if (raw.length - lineStart > BATCH / 2) return safe;
      if (lineStart === cut) return cut;
      cut = lineStart;
    }
    return 0;
  }

  private openLine(): string {
    return this.censor.redact(forReading(this.raw.slice(0, this.censor.unfinishedFrom(this.raw))));
  }

  private shorten(text: string, maxBytes: number): string {
    this.spill();
    const bytes = Buffer.from(text);
    const half = Math.min(Math.floor(maxBytes / 2), KEPT / 2);
    const head = bytes.toString("utf8", 0, half).replace(/\uFFFD+$/, "");
    const tail = bytes.toString("utf8", bytes.length - half).replace(/^\uFFFD+/, "");
    const omitted = this.dropped + bytes.length - Buffer.byteLength(head + tail);
    return `${head}\n[… ${omitted} bytes left out. ${this.whereIsTheRest()} …]\n${tail}`;
  }

  private whereIsTheRest(): string {
    if (!this.spillPath) return "They could not be saved.";
    const part = this.spilled >= MAX_SPILL_BYTES ? `first ${MAX_SPILL_BYTES / 2 ** 20} MB` : "whole output";
    return `Read or Grep the ${part} in ${this.spillPath}`;
  }

  private spill(): void {
    const fresh = this.unread.slice(this.saved);
    this.saved = this.unread.length;
    if (!fresh || this.spilled >= MAX_SPILL_BYTES) return;
    try {
      this.spillPath ??= this.newSpillPath();
      const bytes = Buffer.from(fresh).subarray(0, MAX_SPILL_BYTES - this.spilled);
      // Sandboxed commands can write to the temporary folder: hold the file open, and follow no link of theirs.
      this.spillFile ??= openSync(this.spillPath, "ax", 0o600);
      this.spilled += writeSync(this.spillFile, bytes);
    } catch {
      // A full disk costs the file, not the command's result.
      this.spilled = MAX_SPILL_BYTES;
      this.spillPath = undefined;
    }
    this.closeIfEnded();
  }

  private closeIfEnded(): void {
    if (!this.ended || this.spillFile === undefined) return;
    closeSync(this.spillFile);
    this.spillFile = undefined;
  }
}

/** Text without terminal codes. A carriage return starts a new line: dropping the old one could hide content. */
function forReading(text: string): string {
  return printable(text.includes("\r") ? text.replace(/\r+\n?/g, "\n") : text);
}
