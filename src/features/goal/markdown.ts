import { oneLine } from "../../platform/text.ts";

/** Text as inline code, whatever it holds. */
export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const space = fence.length > 1 ? " " : "";
  return `${fence}${space}${text.replaceAll("\n", " ")}${space}${fence}`;
}

export function codeBlock(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}\n${text}\n${fence}`;
}

/** Text on one line that Markdown shows as it is. */
export function plain(text: string, columns = 400): string {
  return oneLine(text, columns).replace(/[\\`*_<[\]|~]/g, "\\$&");
}

export function markdownTable(columns: string[], rows: string[][]): string {
  return [columns, columns.map(() => "-"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}
