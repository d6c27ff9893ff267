import { MODES, type Todo } from "../../../protocol/call.ts";
import { shownText } from "../../../protocol/entry.ts";
import type { Status } from "../../../protocol/status.ts";
import type { Submission } from "../../../protocol/turn.ts";
import { percent, tokenCount } from "../../../view/format.ts";
import { type Content, html } from "../../../view/html/markup.ts";
import { CONTEXT_WARNING, MODE_LOOKS } from "../../../view/modes.ts";
import type { Progress } from "../../../view/transcript/progress.ts";
import { workingLine } from "../../../view/working.ts";
import { ROW_COLUMNS, spansHtml } from "./blocks.ts";
import { byId, render } from "./dom.ts";

const TODO_MARKS = { completed: "✓", in_progress: "●", pending: "○" };

export function folderName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

/** Draws what is always in view: the title, the mode, the model and the context use. */
export function showStatus(status: Status, asking: boolean): void {
  const { title, cwd, branch, mode, model, effort, context, busy } = status;
  const place = [folderName(cwd), status.pullRequest ?? branch, status.progress].filter(Boolean).join(" · ");
  render(byId("heading"), html`<h1>${title ?? "New session"}</h1><p title="${cwd}">${place}</p>`);
  document.title = `${asking ? "? " : busy ? "● " : ""}${title ? `${title} · ` : ""}Chanto`;

  const select = byId<HTMLSelectElement>("mode");
  render(
    select,
    MODES.map((one) => html`<option value="${one}">${MODE_LOOKS[one].label}</option>`),
  );
  select.value = mode;
  byId("composer").dataset.mode = mode;
  render(byId("model"), model ? [model.name, effort].filter(Boolean).join(" ") : "no model");
  const tone = context && context.used / context.window >= CONTEXT_WARNING ? "warning" : "dim";
  const used = context && `${percent(context.used, context.window)} of ${tokenCount(context.window)}`;
  render(byId("context"), !!used && html`<span class="${tone}" title="Context used">${used}</span>`);
  byId("stop").hidden = !busy;
  byId<HTMLButtonElement>("rewind").disabled = busy;
}

interface Activity {
  status: Status;
  /** Absent while the page cannot know it. */
  progress?: Progress;
  queued: readonly Submission[];
  /** The last rewind can be taken back. */
  rewound: boolean;
}

/** Draws what stands between the transcript and the prompt. Each part keeps its place, so that folds stay its own. */
export function showActivity({ status, progress, queued, rewound }: Activity): void {
  const undo = html`<p class="row rewound"><span>You went back to an earlier point.</span><button type="button" data-command="/redo">Undo rewind</button></p>`;
  const parts = [
    progress && workingHtml(progress),
    backgroundHtml(status),
    todosHtml(status.todos),
    queueHtml(queued),
    rewound && !status.busy && undo,
  ];
  render(
    byId("activity"),
    parts.map((part) => html`<div>${part}</div>`),
  );
}

function workingHtml(progress: Progress): Content {
  // An open question says so itself.
  if (progress.askedAt !== undefined) return false;
  const line = workingLine(progress, { width: ROW_COLUMNS, now: Date.now(), escape: "" });
  // The page has its own spinner and its own stop button.
  const spans = line?.spans.slice(1, line.spans.at(-1)?.text === "" ? -2 : undefined);
  return spans && html`<p class="working">${spansHtml(spans)}</p>`;
}

function backgroundHtml({ agents, jobs }: Status): Content {
  const row = (name: string, text: string, request: string, id: string): Content =>
    html`<p class="row task"><b>${name}</b><span>${text}</span><button type="button" class="link" data-request="${request}" data-id="${id}" aria-label="Stop ${name}">Stop</button></p>`;
  return [
    agents
      .filter(({ state }) => state === "running" || state === "waiting")
      .map(({ id, type, description, activity }) => row(type, `${description} · ${activity}`, "stopAgent", id)),
    jobs.map(({ id, label }) => row(id, label, "stopJob", id)),
  ];
}

function todosHtml(todos: readonly Todo[]): Content {
  const open = todos.filter(({ status }) => status !== "completed");
  const current = open.find(({ status }) => status === "in_progress") ?? open[0];
  if (!current) return false;
  const rows = todos.map(
    ({ status, content }) =>
      html`<li class="${status}"><span role="img" aria-label="${status.replace("_", " ")}">${TODO_MARKS[status]}</span>${content}</li>`,
  );
  return html`<details class="todos"><summary><b>${todos.length - open.length} of ${todos.length} done</b><span>${current.activeForm ?? current.content}</span></summary><ul>${rows}</ul></details>`;
}

function queueHtml(queued: readonly Submission[]): Content {
  const edit = html`<button type="button" class="link" data-request="withdraw">Edit</button>`;
  return queued.map(
    (one, index) => html`<p class="row queued"><b>Queued</b><span>${shownText(one)}</span>${index === 0 && edit}</p>`,
  );
}
