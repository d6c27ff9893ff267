import type { Tone, View } from "../protocol/view.ts";
import { type Canvas, narrowed } from "./canvas.ts";
import { codeLines } from "./code.ts";
import { diffLines } from "./diff.ts";
import { BLANK, type Line, type Span } from "./line.ts";
import { markdownLines } from "./markdown/markdown.ts";
import { tableLines } from "./table.ts";
import { cleanLine, expandTabs, paragraphs } from "./wrap.ts";

/** A whole view: nothing in it is folded. */
export function renderView(view: View, wanted: Canvas): Line[] {
  const canvas = narrowed(wanted, 0);
  switch (view.kind) {
    case "text":
      return paragraphs(view.text.trimEnd(), canvas.width, { fg: toneColor(view.tone) });
    case "markdown":
      return markdownLines(view.text, canvas);
    case "code":
      return codeLines(view.text, view.language, canvas);
    case "diff":
      return diffLines(view.files, canvas);
    case "table": {
      const title = view.title ? paragraphs(view.title, canvas.width, { bold: true, fg: "accent" }) : [];
      const table = { header: view.columns?.map(cell), rows: view.rows.map((row) => row.map(cell)) };
      return [...title, ...tableLines({ ...table, align: view.align }, canvas.width)];
    }
    case "group":
      return view.views.flatMap((part, index) => [...(index > 0 ? [BLANK] : []), ...renderView(part, canvas)]);
  }
}

function toneColor(tone: Tone = "plain"): Span["fg"] {
  return tone === "plain" ? undefined : tone;
}

function cell(text: string): Span[] {
  return [{ text: expandTabs(cleanLine(text)).replaceAll("\n", " ") }];
}
