import { oneLine } from "../../platform/text.ts";
import type { ReplyBlock } from "../../protocol/content.ts";
import { typedText } from "../../protocol/entry.ts";
import type { Portable } from "../../protocol/portable.ts";
import { bareText } from "../../view/bare.ts";
import { type CallReport, callReports, outcomeWords } from "../../view/calls.ts";
import { escaped, fenced, patchOf } from "../../view/markdown/write.ts";
import { factsOf } from "./facts.ts";

const LINE_COLUMNS = 200;

export function exportMarkdown(portable: Portable): string {
  const reportOf = callReports(portable.entries);
  const blockParts = (block: ReplyBlock): string[] =>
    block.type === "call" ? callParts(reportOf(block)) : block.type === "text" ? [block.text.trim()] : [];
  const facts = factsOf(portable).map(([name, value]) => `- ${name}: ${inline(value)}`);
  let speaker = "";
  const heading = (name: string): string => {
    const changed = speaker !== name;
    speaker = name;
    return changed ? `## ${name}` : "";
  };
  const parts = portable.entries.flatMap((entry) => {
    if (entry.kind === "user") return [heading("User"), quoted(typedText(entry))];
    if (entry.kind === "compaction") return [heading("Compacted"), quoted(entry.summary)];
    if (entry.kind !== "assistant") return [];
    return [heading("Assistant"), ...entry.content.flatMap(blockParts), entry.stop === "end" ? "" : "*Unfinished*"];
  });
  return `${[`# ${inline(portable.title)}`, facts.join("\n"), ...parts].filter(Boolean).join("\n\n")}\n`;
}

function callParts(report: CallReport): string[] {
  const { name, label, input, output, files } = report;
  return [
    [`**${inline(name)}**`, inline(label), inline(outcomeWords(report))].filter(Boolean).join(" · "),
    ...[input, output].map((view) => (view ? fenced(bareText(view), "language" in view ? view.language : "") : "")),
    ...files.map((file) => fenced(patchOf(file), "diff")),
  ];
}

function inline(text: string): string {
  return escaped(oneLine(text, LINE_COLUMNS));
}

function quoted(text: string): string {
  return text.trim().replace(/^/gm, "> ");
}
