import { basename } from "node:path";
import { withTilde } from "../platform/paths.ts";
import { plural } from "../platform/text.ts";
import type { Mode, Todo } from "../protocol/call.ts";
import { shownText } from "../protocol/entry.ts";
import type { Status } from "../protocol/status.ts";
import type { Submission } from "../protocol/turn.ts";
import { ago, OUTCOME_COLUMN, percent, phrase, timeOfDay, tokenCount } from "./format.ts";
import { indent, type Line, type Span, type Style, spaces, spansWidth } from "./line.ts";
import { CONTEXT_WARNING, MODE_LOOKS } from "./modes.ts";
import { coloredSpans } from "./sgr.ts";
import type { ThemeKey } from "./theme/keys.ts";
import { fitItems, type Item, spread, truncate } from "./wrap.ts";

const CONTEXT_ALARM = 0.9;
const TODO_ROWS = 5;
const QUEUE_ROWS = 3;

/** The colour of the prompt's frame. */
export function modeColor(mode: Mode): ThemeKey {
  return MODE_LOOKS[mode].color;
}

function item(text: string | null | undefined | false, keep: number, style: Style = { fg: "dim" }): Item | false {
  return !!text && { spans: [phrase(text, style)], keep };
}

export function headerLines(status: Status, version: string, width: number, now: number = Date.now()): Line[] {
  const name: Span[] = [
    { text: "chanto", bold: true, fg: "accent" },
    { text: ` ${version}`, fg: "dim" },
  ];
  const folder = withTilde(status.cwd);
  const place = spansWidth(name) + Bun.stringWidth(folder) + 3 > width ? `…/${basename(folder)}` : folder;
  const files = [...new Set(status.instructionFiles.map((path) => basename(path)))].join(", ");
  const lines = [{ spans: fitItems([{ spans: name, keep: 3 }, item(place, 2, {}), item(files, 1)], width) }];
  const last = status.lastSession;
  if (!last) return lines;
  const end: Span[] = [
    { text: `, ${ago(now - last.time)}`, fg: "dim" },
    { text: " · /resume", fg: "faint" },
  ];
  const start = truncate([phrase(`Last here: ${last.title}`, { fg: "dim" })], width - spansWidth(end));
  return [...lines, { spans: truncate([...start, ...end], width) }];
}

/** The mode and the context use always show. The user's status line has a row of its own. */
export function footerLines(status: Status, { width, speed }: { width: number; speed?: number }): Line[] {
  const { mode, model, context, pullRequest, statusLine, loop, ide } = status;
  const { label, color } = MODE_LOOKS[mode];
  const share = context ? context.used / context.window : 0;
  const fg = share >= CONTEXT_ALARM ? "error" : share >= CONTEXT_WARNING ? "warning" : "dim";
  const right: Span[] = context
    ? [{ text: `${percent(context.used, context.window)} of ${tokenCount(context.window)}`, fg }]
    : [];
  const servers = (...states: string[]): number =>
    status.mcpServers.filter((one) => states.includes(one.status)).length;
  const [down, connecting] = [servers("failed", "needs-auth"), servers("pending")];
  const left = fitItems(
    [
      item(label, 9, mode === "default" ? { fg: "dim" } : { fg: color, bold: true }),
      item(model ? [model.name, status.effort].filter(Boolean).join(" ") : "no model", 6),
      item(pullRequest ?? status.branch, 3, { fg: /failing|requested/.test(pullRequest ?? "") ? "warning" : "dim" }),
      item(down > 0 && `${down} MCP down, /mcp`, 5, { fg: "warning" }),
      item(connecting > 0 && `${connecting} MCP connecting`, 4),
      item(ide && !ide.lines && [ide.name, ide.file].filter(Boolean).join(": "), 4),
      item(ide && ide.lines > 0 && `${plural(ide.lines, "line")} selected in ${ide.file}`, 8, { fg: "accent" }),
      item(status.progress, 8, { fg: "accent" }),
      item(loop && (loop.nextAt ? `next loop ${timeOfDay(loop.nextAt, Date.now())}` : "looping"), 7, { fg: "accent" }),
      item(status.awake && !status.busy && "awake", 2),
      item(model?.local && speed !== undefined && `${Math.round(speed)} tok/s`, 1),
    ],
    width - spansWidth(right) - 2,
  );
  const own = statusLine ? [{ spans: truncate(coloredSpans(statusLine, { fg: "dim" }), width) }] : [];
  return [{ spans: spread(left, right, width) }, ...own];
}

/** A window around the current task, or every task when expanded. A finished list takes no room. */
export function todoLines(todos: readonly Todo[], width: number, { expanded = false } = {}): Line[] {
  const current = todos.findIndex(({ status }) => status !== "completed");
  if (current < 0 && !expanded) return [];
  const start = expanded ? 0 : Math.max(0, Math.min(current - 1, todos.length - TODO_ROWS));
  const shown = expanded ? todos : todos.slice(start, start + TODO_ROWS);
  const done = todos.filter(({ status }) => status === "completed").length;
  const count: Span = {
    text: `${done} of ${todos.length} done${shown.length < todos.length ? ", ctrl+t" : ""}`,
    fg: "faint",
  };
  const rows = shown.map((todo, index) => ({
    spans: spread(todoSpans(todo), index === 0 ? [count] : [], Math.min(width, OUTCOME_COLUMN) - 2),
  }));
  return indent(rows, [spaces(2)]);
}

function todoSpans({ status, content, activeForm }: Todo): Span[] {
  if (status === "completed") return [{ text: "✓ ", fg: "success" }, phrase(content, { fg: "faint" })];
  if (status === "pending") return [{ text: "○ ", fg: "faint" }, phrase(content, { fg: "dim" })];
  return [{ text: "● ", fg: "accent" }, phrase(activeForm ?? content, { bold: true })];
}

/** Messages that wait to be delivered. */
export function queueLines(queued: readonly Submission[], width: number): Line[] {
  const rows = queued.slice(0, QUEUE_ROWS).map((submission, index): Line => {
    const { delivery, literal } = submission;
    const text = shownText(submission);
    const waits = delivery === "turn" || (!literal && /^[/!]/.test(text));
    const hint: Span = {
      text: `${waits ? "after this turn" : "next step"}${index === 0 ? " · ↑ edit" : ""}`,
      fg: "faint",
    };
    const left: Span[] = [{ text: "> ", fg: "faint" }, phrase(text, { fg: "dim" })];
    return { spans: spread(left, [hint], Math.min(width, OUTCOME_COLUMN)) };
  });
  const more = queued.length - rows.length;
  return more > 0 ? [...rows, { spans: truncate([{ text: `  and ${more} more`, fg: "faint" }], width) }] : rows;
}
