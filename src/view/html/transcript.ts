import { type ReplyBlock, textOf } from "../../protocol/content.ts";
import { type AssistantMessage, typedText, type UserMessage } from "../../protocol/entry.ts";
import { type AnyEntry, type CallReport, callReports, outcomeWords } from "../calls.ts";
import { duration } from "../format.ts";
import { markdownHtml } from "./markdown.ts";
import { type Content, type Html, html } from "./markup.ts";
import { countsHtml, viewHtml } from "./views.ts";

// Nothing in this folder may need Bun: browsers run it too.

const MARKS = { ok: "✓", failed: "✗", denied: "⊘", interrupted: "■", running: "●" };
const STOPS = {
  end: "",
  length: "Cut off at the output limit",
  interrupted: "Interrupted",
  failed: "The reply failed",
};
/** A diff of up to this many lines starts open. */
const SHORT_DIFF_LINES = 40;
const SLOW_MS = 1000;

export function transcriptHtml(entries: readonly AnyEntry[]): Html {
  const reportOf = callReports(entries);
  const blockHtml = (block: ReplyBlock): Content => {
    if (block.type === "call") return callHtml(reportOf(block));
    if (!block.text.trim()) return false;
    return block.type === "text" ? proseHtml(block.text) : asideHtml("Thinking", proseHtml(block.text));
  };
  let prompts = 0;
  return html`${entries.map((entry) => {
    if (entry.kind === "user") return promptHtml(entry, ++prompts);
    if (entry.kind === "assistant") return [entry.content.map(blockHtml), stopHtml(entry)];
    return entry.kind === "compaction" && asideHtml("The conversation was compacted", proseHtml(entry.summary));
  })}`;
}

function promptHtml(prompt: UserMessage, number: number): Html {
  const [shown, text] = [typedText(prompt), textOf(prompt.content)];
  const whole = shown !== text && asideHtml("As sent", html`<pre>\n${text}</pre>`);
  const link = html`<a href="#prompt-${number}" aria-label="Prompt ${number}">#${number}</a>`;
  return html`<section class="prompt" id="prompt-${number}">${link}<p>${shown}</p>${whole}</section>\n`;
}

/** A call with no result was interrupted, unless it is still `running`. */
export function callHtml(report: CallReport, running = false): Html {
  const { name, label, result, files, input, output } = report;
  const status = result?.status ?? (running ? "running" : "interrupted");
  const outcome = [
    status === "ok" && files.length > 0 ? countsHtml(files) : status !== "running" && outcomeWords(report),
    result && result.durationMs >= SLOW_MS && html` <time>${duration(result.durationMs)}</time>`,
  ];
  const lines = files.flatMap(({ hunks }) => hunks).reduce((sum, hunk) => sum + hunk.lines.length, 0);
  const open = lines > 0 && lines <= SHORT_DIFF_LINES;
  return html`<details class="call ${status}"${open && html` open`}>
<summary><span class="mark" role="img" aria-label="${status}">${MARKS[status]}</span><b>${name}</b><code>${label}</code><span class="outcome">${outcome}</span></summary>
<div class="body">${input && html`<div class="input">${viewHtml(input)}</div>`}${output && viewHtml(output)}${viewHtml({ kind: "diff", files })}</div>
</details>\n`;
}

export function proseHtml(text: string): Html {
  return html`<div class="prose">${markdownHtml(text)}</div>\n`;
}

export function asideHtml(title: string, body: Content): Html {
  return html`<details class="aside"><summary>${title}</summary>${body}</details>\n`;
}

function stopHtml({ stop }: AssistantMessage): Content {
  return STOPS[stop] && html`<p class="stop">${STOPS[stop]}</p>\n`;
}
