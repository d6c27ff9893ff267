import { MAIN_AGENT } from "../protocol/event.ts";
import type { AgentStatus } from "../protocol/requests/agents.ts";
import type { JobStatus, Status } from "../protocol/status.ts";
import { clock, OUTCOME_COLUMN, phrase, tokenCount } from "./format.ts";
import { type Line, type Span, type Style, spaces, spansWidth } from "./line.ts";
import { spread, truncate } from "./wrap.ts";

/** `id` stays the same when an agent is resumed. */
export type WorkRow = { id: string } & (
  | { kind: "main" }
  | { kind: "agent"; agent: AgentStatus; finished?: boolean }
  | { kind: "job"; job: JobStatus }
);

export interface PanelOptions {
  width: number;
  now: number;
  /** The index of the row that has the focus. */
  selected?: number;
  /** The id of the row whose transcript is shown. */
  viewed?: string;
  maxRows: number;
}

const TYPE_COLUMNS = 20;
/** Below this width, a row leaves out its tokens. */
const ROOMY = 70;

/** `viewed` keeps its row after it has finished. */
export function workRows({ agents, jobs }: Pick<Status, "agents" | "jobs">, viewed?: AgentStatus): WorkRow[] {
  const rows = agents.map((agent): WorkRow => ({ id: agent.name, kind: "agent", agent }));
  if (viewed && !rows.some(({ id }) => id === viewed.name))
    rows.unshift({ id: viewed.name, kind: "agent", agent: viewed, finished: true });
  if (rows.length > 0) rows.unshift({ id: MAIN_AGENT, kind: "main" });
  return [...rows, ...jobs.map((job): WorkRow => ({ id: job.id, kind: "job", job }))];
}

/** Rows that do not fit scroll into view with the selection. `shown` is the row on each line. */
export function workPanel(rows: readonly WorkRow[], options: PanelOptions): { lines: Line[]; shown: WorkRow[] } {
  const { width, selected, viewed = MAIN_AGENT, maxRows } = options;
  const count = rows.length > maxRows ? maxRows - 1 : maxRows;
  const start = Math.max(0, (selected ?? rows.findIndex(({ id }) => id === viewed)) - count + 1);
  const shown = rows.slice(start, start + count);
  const typeWidth = Math.max(0, ...rows.map((row) => (row.kind === "agent" ? spansWidth([typeOf(row.agent)]) : 0)));
  const lines = shown.map((row, index): Line => {
    const chosen = start + index === selected;
    const style: Style = chosen ? { fg: "accent", bold: true } : row.id === viewed ? {} : { fg: "dim" };
    const sign = row.kind === "job" ? "⚙" : row.id === viewed ? "●" : "○";
    const mark: Span = { text: `${chosen ? ">" : " "}${sign} `, fg: style.fg };
    const room = Math.min(width, OUTCOME_COLUMN) - 3;
    if (row.kind === "main") return { spans: truncate([mark, { ...style, text: "main" }], width) };
    if (row.kind === "job") return { spans: truncate([mark, ...jobSpans(row.job, style, chosen, width - 3)], width) };
    const type = { ...style, ...typeOf(row.agent) };
    const left = [type, spaces(typeWidth - spansWidth([type]) + 2), phrase(row.agent.activity, { fg: "dim" })];
    return {
      spans: truncate([mark, ...spread(left, standing(row.agent, row.finished, chosen, options), room)], width),
    };
  });
  const below = rows.length - start - shown.length;
  const more = below > 0 ? `↓ ${below} more` : start > 0 && `↑ ${start} more`;
  if (more) lines.push({ spans: truncate([{ text: `   ${more}`, fg: "faint" }], width) });
  return { lines, shown };
}

export function agentHeader({ type, name, description }: AgentStatus, width: number): Line {
  const title = phrase(`${type} (${name})`, { bold: true, fg: "accent" });
  return { spans: truncate([title, { text: " · ", fg: "faint" }, phrase(description, { fg: "dim" })], width) };
}

function typeOf({ type }: AgentStatus): Span {
  return phrase(type, {}, TYPE_COLUMNS);
}

function jobSpans({ id, label }: JobStatus, style: Style, chosen: boolean, width: number): Span[] {
  const end: Span = { text: ` · ${phrase(id).text}${chosen ? " · x stops" : ""}`, fg: "faint" };
  return [...truncate([phrase(label, style)], width - spansWidth([end])), end];
}

function standing(agent: AgentStatus, finished: boolean | undefined, chosen: boolean, options: PanelOptions): Span[] {
  const { state, background, startedAt, tokens } = agent;
  const ended = state === "failed" || state === "stopped";
  const first: Span = ended
    ? { text: state, fg: state === "failed" ? "error" : "warning" }
    : { text: finished ? "finished" : state === "waiting" ? state : clock(options.now - startedAt), fg: "faint" };
  const key = chosen && !finished && (ended ? "x dismisses" : background && "x stops");
  const second = key || (tokens > 0 && options.width >= ROOMY && `↓ ${tokenCount(tokens)} tokens`);
  return second ? [first, { text: ` · ${second}`, fg: "faint" }] : [first];
}
