import { createTextAttributes, MAX_LINK_URL_BYTES, RGBA, StyledText, type TextChunk } from "@opentui/core";
import type { Line, Span } from "../../../view/line.ts";
import type { Color, Theme } from "../../../view/theme/keys.ts";

const NEWLINE: TextChunk = { __isChunk: true, text: "\n" };
const natives = new Map<Color, RGBA>();

function native(color: Color | undefined): RGBA | undefined {
  if (color === null || color === undefined) return undefined;
  const rgba = natives.get(color) ?? (typeof color === "number" ? RGBA.fromIndex(color) : RGBA.fromHex(color));
  natives.set(color, rgba);
  return rgba;
}

function chunk(span: Span, { color, colors }: Theme): TextChunk {
  const { text, bold, italic, inverse, link } = span;
  const [fg, bg] = [native(span.fg && colors[span.fg]), native(span.bg && colors[span.bg])];
  return {
    __isChunk: true,
    text,
    // OpenTUI swaps the colours of reversed text and has the terminal reverse them too, so one swap is undone here.
    fg: inverse ? (bg ?? RGBA.defaultBackground()) : fg,
    bg: inverse ? (fg ?? RGBA.defaultForeground()) : bg,
    attributes: createTextAttributes({
      bold,
      italic,
      inverse,
      underline: color && span.underline,
      strikethrough: color && span.strike,
    }),
    link: link && link.length <= MAX_LINK_URL_BYTES ? { url: link } : undefined,
  };
}

export function styled(lines: readonly Line[], theme: Theme): StyledText {
  const chunks: TextChunk[] = [];
  for (const { spans } of lines) {
    for (const span of spans) if (span.text) chunks.push(chunk(span, theme));
    chunks.push(NEWLINE);
  }
  chunks.pop();
  return new StyledText(chunks);
}
