import { MIN_TEXT, Needles } from "./needles.ts";
import { findShapes, type Span } from "./shapes.ts";

/** The longest secret that is held back while the rest of it arrives. */
const MAX_PENDING = 16 * 1024;
/** Shorter than a wrapped line of base64, so that one of two neighbouring probes is always on one line. */
const PROBE = 12;
const WRAP_ENDING = 62;
const INTRODUCTION = /(?:[Bb]earer|[Aa]uthorization\S*(?: \S*Basic)?) +$/;
const MAX_WRAPPED = 4096;

/** Replaces known values and recognizable tokens with `[REDACTED:NAME]`. Redacting twice changes nothing more. */
export class Redactor {
  /** The markers that it has written or has a value for. */
  readonly markers = new Set<string>();

  /** The forms that the values can take. */
  private readonly forms = new Needles();
  /** Base64 forms that a program may have wrapped. */
  private readonly wrappable: { probes: string[]; form: string; name: string; pattern?: RegExp }[] = [];

  /** A value stays known for good: a replaced key may still work. */
  learn(name: string, value: string): void {
    if (value.length < MIN_TEXT || this.forms.known.has(value)) return;
    const label = name.replace(/[^\w.-]/g, "_").slice(0, 100);
    const url = encodeURIComponent(value.toWellFormed());
    const strictUrl = url.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
    const lines = value
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter((line) => line.length >= 16 && !line.startsWith("-----"));
    const cores = base64Cores(value);
    const forms = [
      ...[value, ...lines, JSON.stringify(value).slice(1, -1)],
      ...[url, strictUrl].flatMap((form) => [form, form.replaceAll("%20", "+")]),
      ...[
        Buffer.from(value).toString("base64"),
        ...cores,
        ...cores.map((core) => core.replaceAll("+", "-").replaceAll("/", "_")),
      ],
    ];
    for (const form of forms) this.forms.add(form, label);
    for (const form of cores.filter(({ length }) => length <= MAX_WRAPPED)) {
      const size = Math.min(PROBE, form.length >> 1);
      this.wrappable.push({ form, name: label, probes: [form.slice(0, size), form.slice(size, 2 * size)] });
    }
    this.markers.add(`[REDACTED:${label}]`);
  }

  redact(text: string): string {
    if (text.length < MIN_TEXT) return text;
    const spans = this.find(text);
    if (spans.length === 0) return text;
    // The sort is stable, so a known name wins over a shape's. Spans that overlap become one.
    spans.sort((a, b) => a.start - b.start);
    let clean = "";
    let done = 0;
    for (const { start, end, name } of spans) {
      if (start >= done) {
        const marker = `[REDACTED:${name}]`;
        this.markers.add(marker);
        clean += text.slice(done, start) + marker;
      }
      done = Math.max(done, end);
    }
    return clean + text.slice(done);
  }

  /** The index from which `text` may hold the start of a secret whose end has not arrived. */
  unfinishedFrom(text: string): number {
    const offset = Math.max(0, text.length - MAX_PENDING);
    const tail = text.slice(offset);
    let from = lastWordStart(tail);
    // These words are what makes the next one a secret.
    from -= INTRODUCTION.exec(tail.slice(Math.max(0, from - 30), from))?.[0].length ?? 0;
    const open = tail.lastIndexOf("-----BEGIN ");
    if (open >= 0 && !/-----END [A-Z ]*-----/.test(tail.slice(open))) from = Math.min(from, open);
    from = wrappedBase64Start(tail, from);
    for (const form of this.forms.known) if (/\s/.test(form)) from = Math.min(from, prefixStart(tail, form));
    // Nor may the cut fall inside a secret that is complete.
    const spans = this.find(tail).sort((a, b) => b.start - a.start);
    for (const { start, end } of spans) if (start < from && from <= end) from = start;
    return offset + from;
  }

  private find(text: string): Span[] {
    const spans = this.forms.find(text);
    if (this.wrappable.length > 0 && /[A-Za-z0-9+/]{60}\r?\n/.test(text)) this.findWrapped(text, spans);
    findShapes(text, spans);
    return spans;
  }

  private findWrapped(text: string, spans: Span[]): void {
    for (const known of this.wrappable) {
      if (!known.probes.some((probe) => text.includes(probe))) continue;
      known.pattern ??= new RegExp([...known.form].map((sign) => `[${sign}]`).join("\\r?\\n?"), "g");
      for (const { 0: found, index } of text.matchAll(known.pattern))
        spans.push({ start: index, end: index + found.length, name: known.name });
    }
  }
}

/** What base64 makes of a value at each of its three alignments, less the ends that depend on its neighbours. */
function base64Cores(value: string): string[] {
  const size = Buffer.byteLength(value);
  return [0, 1, 2].map((shift) =>
    Buffer.from(" ".repeat(shift) + value)
      .toString("base64")
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + size) * 4) / 3)),
  );
}

/** Where an unfinished last word starts. A row of progress dots is not a word. */
function lastWordStart(text: string): number {
  let start = text.length;
  while (start > 0 && !" \t\r\n".includes(text.charAt(start - 1))) start--;
  return /[^.F]/.test(text.slice(start)) ? start : text.length;
}

/** Moves `from` back over the lines just before it that end as wrapped base64 does. Hexadecimal does not count. */
function wrappedBase64Start(text: string, from: number): number {
  let start = from;
  while (text[start - 1] === "\n" && start > 1) {
    const lineStart = text.lastIndexOf("\n", start - 2) + 1;
    const ending = text.slice(Math.max(lineStart, start - WRAP_ENDING), start);
    if (!/[A-Za-z0-9+/]{60}\r?\n$/.test(ending) || !/[G-Z]/.test(ending)) break;
    start = lineStart;
  }
  return start;
}

/** Where `text` ends with the beginning of `form`; its length if it does not. */
function prefixStart(text: string, form: string): number {
  const first = form.charAt(0);
  for (let start = text.indexOf(first, text.length - form.length); start >= 0; start = text.indexOf(first, start + 1))
    if (form.startsWith(text.slice(start))) return start;
  return text.length;
}
