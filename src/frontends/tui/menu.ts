import type { Canvas } from "../../view/canvas.ts";
import { phrase } from "../../view/format.ts";
import { type Line, type Span, spaces, spansWidth } from "../../view/line.ts";
import { spread, truncate } from "../../view/wrap.ts";
import type { ListCursor } from "./list.ts";
import { selectedStyle } from "./panel.ts";

export interface MenuItem {
  label: string;
  detail?: string;
}

export const MENU_ROWS = 8;

/** Fills a row to the edge in the colour of menus. */
export function menuRow(spans: Span[], width: number): Line {
  const row = truncate(spans, width);
  return { spans: [...row, spaces(width - spansWidth(row))].map((span) => ({ bg: "panel_bg", ...span })) };
}

/** The list that opens beside the prompt: labels in one column, details in the next. */
export function menuLines(items: readonly MenuItem[], cursor: ListCursor, canvas: Canvas, rows: number): Line[] {
  const { width } = canvas;
  const visible = cursor.window(items, rows);
  const widest = Math.max(0, ...visible.map(([{ label }]) => Bun.stringWidth(label)));
  const column = Math.min(Math.max(widest, 16), Math.floor(width / 2));
  return visible.map(([{ label, detail = "" }, index]) => {
    const here = index === cursor.index;
    const name = phrase(label, { bold: here }, width);
    const left = [
      { text: here ? "> " : "  " },
      name,
      spaces(Math.max(2, column + 2 - Bun.stringWidth(name.text))),
      phrase(detail, { fg: "dim" }, width),
    ].slice(0, detail ? 4 : 2);
    const count: Span[] = here && items.length > rows ? [{ text: `${index + 1}/${items.length}` }] : [];
    const { spans } = menuRow(spread(left, count, width - 1), width);
    return { spans: here ? spans.map((span) => ({ ...span, ...selectedStyle(canvas) })) : spans };
  });
}
