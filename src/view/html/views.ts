import type { FileChange, View } from "../../protocol/view.ts";
import { revealed } from "../code.ts";
import { lineTotals, type Row, runsOf, wordsOf } from "../diff-rows.ts";
import { markdownHtml } from "./markdown.ts";
import { type Html, html } from "./markup.ts";

const ROW_CLASSES = { " ": "same", "+": "added", "-": "removed" };

export function viewHtml(view: View): Html {
  switch (view.kind) {
    case "text":
      return html`<pre class="${view.tone ?? "plain"}">\n${view.text}</pre>`;
    case "code":
      return html`<pre>\n${view.text.split("\n").map(revealed).join("\n")}</pre>`;
    case "markdown":
      return html`<div class="prose">${markdownHtml(view.text)}</div>`;
    case "table": {
      const cell = (text: string, index: number): Html =>
        html`<td class="align-${view.align?.[index] ?? "left"}">${text}</td>`;
      const head = view.columns && html`<tr>${view.columns.map((name) => html`<th>${name}</th>`)}</tr>`;
      const rows = view.rows.map((row) => html`<tr>${row.map(cell)}</tr>`);
      return html`<table>${view.title && html`<caption>${view.title}</caption>`}${head}${rows}</table>`;
    }
    case "diff":
      return html`${view.files.map(fileHtml)}`;
    case "group":
      return html`${view.views.map(viewHtml)}`;
  }
}

export function countsHtml(files: readonly FileChange[]): Html {
  const { added, removed } = lineTotals(files);
  return html`${added > 0 && html`<ins>+${added}</ins>`} ${removed > 0 && html`<del>−${removed}</del>`}`;
}

function fileHtml(file: FileChange): Html {
  const name = html`<span>${revealed(file.path)}${file.kind !== "modified" && html` <i>${file.kind}</i>`}</span>`;
  const caption = html`<figcaption>${name}<span>${countsHtml([file])}</span></figcaption>`;
  return html`<figure class="diff">${caption}${file.hunks.flatMap(runsOf).map(runHtml)}</figure>`;
}

function runHtml(rows: Row[]): Html {
  return html`<div class="hunk">${rows.map(rowHtml)}</div>`;
}

function rowHtml(row: Row): Html {
  const { sign, number } = row;
  const words = wordsOf(row, ({ text }) => revealed(text)).map(({ text, changed }) =>
    changed ? html`<mark>${text}</mark>` : text,
  );
  return html`<div class="${ROW_CLASSES[sign]}" data-line="${number} ${sign}"><span>${words}</span></div>\n`;
}
