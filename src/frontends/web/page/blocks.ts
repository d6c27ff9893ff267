import { plural, printable } from "../../../platform/text.ts";
import { textOf } from "../../../protocol/content.ts";
import type { Problem } from "../../../protocol/problem.ts";
import type { View } from "../../../protocol/view.ts";
import { callReport } from "../../../view/calls.ts";
import { clock, tokenCount } from "../../../view/format.ts";
import { type Content, type Html, html } from "../../../view/html/markup.ts";
import { asideHtml, callHtml, proseHtml } from "../../../view/html/transcript.ts";
import { viewHtml } from "../../../view/html/views.ts";
import type { Span } from "../../../view/line.ts";
import type { Block, BlockOf, CallState, Changed } from "../../../view/transcript/block.ts";
import { failureLines, lastLines, splitOutput } from "../../../view/transcript/output.ts";

/** More columns than any row needs: the browser wraps it. */
export const ROW_COLUMNS = 240;
const TAIL_ROWS = 3;
const MOST_STEPS = 500;

/** `open` says whether the block's fold is open, for one whose content is too costly to draw unseen. */
export function blockHtml(block: Block, open: boolean): Content {
  switch (block.kind) {
    case "user":
      return userHtml(block);
    case "prose":
      return proseHtml(block.text);
    case "thinking":
      return asideHtml(block.settled ? "Thought" : "Thinking…", open && proseHtml(block.text));
    case "call":
      return liveCallHtml(block.call);
    case "reads":
      return readsHtml(block.calls);
    case "steps":
      return block.blocks.length > 0 && asideHtml(plural(block.blocks.length, "step"), open && stepsHtml(block.blocks));
    case "changes":
      return changesHtml(block);
    case "notice":
      return problemHtml(block.problem, block.level);
    case "retry": {
      const left = block.retryAt - Date.now();
      const when = left > 0 ? `in ${clock(left + 999)}` : "is under way";
      const button = left > 0 && html` <button type="button" data-request="retryNow">Try now</button>`;
      return problemHtml(block.problem, "error", html`<p class="dim">Try ${block.attempt + 1} ${when}${button}</p>`);
    }
    case "view":
      return commandViewHtml(block.view);
    case "compaction":
      return asideHtml(`Compacted ${tokenCount(block.tokensBefore)} tokens into a summary`, proseHtml(block.summary));
    case "packed":
      return blockHtml(block.unpack(), open);
    case "receipt":
      return html`<p class="receipt">${spansHtml(block.receipt.spans(ROW_COLUMNS))}</p>`;
  }
}

/** A row that the view layer has worded. The commands that it ends with become buttons. */
export function spansHtml(spans: readonly Span[]): Content {
  return spans.map(({ text, fg }) =>
    fg === "faint" && text.startsWith("/")
      ? text.split(" ").map((name) => html`<button type="button" class="link" data-command="${name}">${name}</button>`)
      : html`<span class="${fg}">${text}</span>`,
  );
}

function userHtml({ text, automatic, attachments, expandable }: BlockOf<"user">): Html {
  const attached = attachments.length > 0 && html`<p class="aside">Attached ${attachments.join(", ")}</p>`;
  const kind = automatic ? "automatic" : /^[/!]\S/.test(text) && "command";
  const whole = html`<p>${text.trim()}</p>`;
  const body = expandable ? html`<details><summary>${whole}</summary></details>` : whole;
  return html`<section class="prompt ${kind}"><h2 class="unseen">${automatic ? "Automatic prompt" : "You"}</h2>${body}${attached}</section>`;
}

function liveCallHtml(call: CallState): Html {
  const report = callReport(call, call.result, call.changed?.files);
  const peek = peekLines(call).map((line) => printable(line.slice(line.trimEnd().lastIndexOf("\r") + 1)));
  const more = call.changed?.more ? html`<p class="aside">And ${plural(call.changed.more, "more file")}</p>` : false;
  return html`<div class="step">${callHtml(report, true)}${peek.length > 0 && html`<pre class="peek">\n${peek.join("\n")}</pre>`}${more}</div>`;
}

/** What shows of a call's output while it is folded: its latest lines, or the cause of its failure. */
function peekLines({ result, tail = "" }: CallState): string[] {
  if (!result) return lastLines(splitOutput(tail), TAIL_ROWS);
  const stdout = result.display?.data?.stdout;
  const lines = (): string[] => splitOutput(typeof stdout === "string" && stdout ? stdout : textOf(result.content));
  if (result.status === "failed") return failureLines(lines());
  return result.status === "ok" && result.category === "shell" && stdout ? lastLines(lines(), 1) : [];
}

/** Reads and searches share a row. One that went wrong gets its own, with the cause. */
function readsHtml(calls: readonly CallState[]): Content {
  const fine = calls.filter(({ result }) => !result || result.status === "ok");
  if (fine.length < 2) return calls.map(liveCallHtml);
  const done = fine.every(({ result }) => result);
  const listed = (key: "name" | "label"): string => [...new Set(fine.map((call) => call[key]))].join(", ");
  return html`<div class="step"><details class="call ${done ? "ok" : "running"}">
<summary><span class="mark" role="img" aria-label="${done ? "ok" : "running"}">${done ? "✓" : "●"}</span><b>${listed("name")}</b><code>${listed("label")}</code><span class="outcome">${plural(fine.length, "call")}</span></summary>
<div class="group">${fine.map(liveCallHtml)}</div></details></div>${calls.filter((call) => !fine.includes(call)).map(liveCallHtml)}`;
}

function stepsHtml(blocks: readonly Block[]): Content {
  const omitted = blocks.length - MOST_STEPS;
  return [
    omitted > 0 && html`<p class="aside">${plural(omitted, "earlier step")} left out. /export has them all.</p>`,
    blocks.slice(-MOST_STEPS).map((block) => blockHtml(block, true)),
  ];
}

function changesHtml({ command = "A command", files, more }: Changed & { command?: string }): Html {
  return asideHtml(`${command} changed ${plural(files.length + more, "file")}`, viewHtml({ kind: "diff", files }));
}

function problemHtml({ message, fix, detail }: Problem, level: string, more?: Html): Html {
  const details = detail && asideHtml("Details", html`<pre>\n${detail}</pre>`);
  return html`<div class="notice ${level}-level"><p>${message.trim()}</p>${fix && html`<p class="dim">${fix}</p>`}${details}${more}</div>`;
}

/** A sentence reads as one. Text of several lines may be laid out in columns. */
export function commandViewHtml(view: View): Content {
  if (view.kind === "group") return view.views.map(commandViewHtml);
  if (view.kind !== "text") return html`<div class="view">${viewHtml(view)}</div>`;
  const text = printable(view.text);
  return text.trim().includes("\n")
    ? html`<div class="view">${viewHtml({ ...view, text })}</div>`
    : html`<p class="said ${view.tone}">${text}</p>`;
}
