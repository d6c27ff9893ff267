import { printable } from "../../platform/text.ts";
import type { FileChange, View } from "../../protocol/view.ts";

/** A view as Markdown, in which plain text stays plain. */
export function viewMarkdown(view: View): string {
  switch (view.kind) {
    case "markdown":
      return view.text;
    case "code":
      return fenced(printable(view.text).trimEnd(), view.language);
    case "text": {
      const text = printable(view.text).trimEnd();
      // Only a code block keeps indents and columns.
      if (/^ | {2}|\t/m.test(text)) return fenced(text);
      return escaped(text)
        .replace(/^([#>+=-])|^(\d+)(?=[.)])/gm, (_, mark, number) => (mark ? `\\${mark}` : `${number}\\`))
        .replace(/(?<=.)\n(?=.)/g, "  \n");
    }
    case "table": {
      const { title, columns = [], rows, align = [] } = view;
      const width = rows.reduce((most, row) => Math.max(most, row.length), Math.max(1, columns.length));
      const line = (cell: (column: number) => string): string =>
        `| ${Array.from({ length: width }, (_, column) => cell(column)).join(" | ")} |`;
      const row = (cells: string[]): string =>
        line((column) => escaped(printable(cells[column] ?? "").replace(/\s+/g, " ")));
      const rule = line((column) => (align[column] === "right" ? "--:" : "---"));
      return [...(title ? [`**${escaped(title)}**`, ""] : []), row(columns), rule, ...rows.map(row)].join("\n");
    }
    case "diff":
      return view.files
        .map((file) =>
          file.hunks.length > 0
            ? fenced(patchOf(file), "diff")
            : escaped(`${file.path}: ${file.kind} (+${file.added} -${file.removed})`),
        )
        .join("\n\n");
    case "group":
      return view.views.map(viewMarkdown).join("\n\n");
  }
}

export function patchOf({ path, hunks }: FileChange): string {
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return [`--- ${path}`, `+++ ${path}`, ...lines].join("\n");
}

/** The fence is longer than any inside it. */
export function fenced(text: string, language = ""): string {
  const fence = "`".repeat((text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}${language.replace(/\W/g, "")}\n${text}\n${fence}`;
}

export function escaped(text: string): string {
  return text.replace(/[\\`*_<[|~]|&(?=#?\w+;)/g, "\\$&");
}
