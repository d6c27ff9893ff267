import type { Confirm, Input, Permission, Question, Select, SelectOption } from "../../../protocol/interaction.ts";
import type { View } from "../../../protocol/view.ts";
import { revealed } from "../../../view/code.ts";
import { timeOfDay } from "../../../view/format.ts";
import { type Content, type Html, html } from "../../../view/html/markup.ts";
import { commandViewHtml } from "./blocks.ts";

/** A picker shows this many, and asks for a word to narrow the rest down. */
const MOST_OPTIONS = 100;
const DEEPEST = 8;

const CANCEL = html`<button type="button" data-answer="dismiss">Cancel</button>`;

/** The question and its choices stay in view, and what it is about scrolls between them. */
export function questionHtml(question: Question): Html {
  switch (question.kind) {
    case "permission":
      return permissionHtml(question);
    case "confirm":
      return confirmHtml(question);
    case "input":
      return inputHtml(question);
    case "select":
      return selectHtml(question);
  }
}

function headHtml(title: string, view?: View, place?: string): Html {
  const subject = view && html`<div class="subject" tabindex="0">${commandViewHtml(view)}</div>`;
  return html`<div class="ask"><h2 id="question-title">${title}</h2>${place && html`<span class="dim">${place}</span>`}</div>${subject}`;
}

/** A button that the digit `number` presses too. */
function choiceHtml(answer: string, number: number, label: string): Html {
  return html`<button type="button" class="${number === 1 && "primary"}" data-answer="${answer}" aria-keyshortcuts="${number}"><kbd aria-hidden="true">${number}</kbd>${label}</button>`;
}

function permissionHtml({ question, place, view, reason, always, deadline }: Permission): Html {
  const limit = deadline && ` With no answer by ${timeOfDay(deadline, Date.now())}, it is denied.`;
  return html`${headHtml(question, view, place)}
<p class="dim reason">${reason}${limit}</p>
<div class="choices">${choiceHtml("allow", 1, "Yes")}${always && choiceHtml("always", 2, revealed(always.label))}${choiceHtml("deny", always ? 3 : 2, "No")}
<input name="text" placeholder="No, and say what to do instead" aria-label="No, and say what to do instead" autocomplete="off" enterkeyhint="send"></div>`;
}

function confirmHtml({ title, view, yes = "Yes", no = "No" }: Confirm): Html {
  return html`${headHtml(title, view)}<div class="choices">${choiceHtml("yes", 1, yes)}${choiceHtml("dismiss", 2, no)}</div>`;
}

function inputHtml({ title, initial = "", secret, multiline }: Input): Html {
  const field = multiline
    ? html`<textarea name="text" rows="4" aria-labelledby="question-title">\n${initial}</textarea>`
    : html`<input name="text" type="${secret ? "password" : "text"}" value="${initial}" aria-labelledby="question-title" autocomplete="off">`;
  return html`${headHtml(title)}${field}<div class="choices">${submitHtml("OK")}${CANCEL}</div>`;
}

function submitHtml(label: string): Html {
  return html`<button type="submit" class="primary">${label}</button>`;
}

function selectHtml({ title, view, filter, freeText, multiple, actions = [] }: Select): Html {
  const isPicker = filter !== undefined;
  const hint = isPicker ? (freeText ? "Filter, or type your own" : "Filter") : "Or type your own answer";
  const field = html`<input name="text" value="${filter}" placeholder="${hint}" aria-label="${hint}" autocomplete="off">`;
  const more = actions.map(({ id, label }) => html`<button type="button" data-action="${id}">${label}</button>`);
  const confirms = multiple || freeText || actions.length > 0;
  return html`${headHtml(title, view)}${isPicker && field}
<div class="options" role="group" aria-labelledby="question-title"></div><div class="subject preview"></div>
<div class="choices">${!isPicker && freeText && field}${confirms && submitHtml("OK")}${more}${CANCEL}</div>`;
}

export function optionsHtml(
  { multiple, filter }: Select,
  options: readonly SelectOption[],
  current: SelectOption | undefined,
  ticked: ReadonlySet<string>,
): Content {
  const rows = options
    .slice(0, Math.max(MOST_OPTIONS, options.indexOf(current as SelectOption) + 1))
    .map((option, index) => {
      const { value, label, detail, depth = 0 } = option;
      const numbered = filter === undefined && index < 9;
      const indent = "\u2003".repeat(Math.min(depth, DEEPEST));
      return html`<button type="button" data-option="${value}" aria-current="${String(option === current)}"${multiple && html` role="checkbox" aria-checked="${String(ticked.has(value))}"`}${numbered && html` aria-keyshortcuts="${index + 1}"`}>${numbered && html`<kbd aria-hidden="true">${index + 1}</kbd>`}<span>${indent}${label}</span>${detail && html`<small>${detail}</small>`}</button>`;
    });
  const unlisted = options.length - rows.length;
  const note =
    options.length === 0 ? "Nothing matches." : unlisted > 0 && `And ${unlisted} more. Type to narrow the list.`;
  return [rows, note && html`<p class="dim">${note}</p>`];
}
