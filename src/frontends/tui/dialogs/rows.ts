import type { SelectOption } from "../../../protocol/interaction.ts";
import type { Canvas } from "../../../view/canvas.ts";
import { OUTCOME_COLUMN, phrase } from "../../../view/format.ts";
import { BLANK, indent, type Line, type Span, type Style, spaces, spansWidth } from "../../../view/line.ts";
import { paragraphs, spread, truncate } from "../../../view/wrap.ts";
import type { Field } from "../editing/field.ts";
import type { ListCursor } from "../list.ts";
import { hints, type Panel, stack } from "../panel.ts";

export interface ListState {
  options: readonly SelectOption[];
  cursor: ListCursor;
  field: Field;
  own?: { label: string; ghost: string };
  /** Given where several options may be marked. */
  checked?: ReadonlySet<string>;
  focused: boolean;
}

const OWN_ANSWER_ROWS = 4;

function look({ cursor, focused, checked }: ListState, option: SelectOption, index: number): [Span, Span[], Style] {
  const here = focused && index === cursor.index;
  const style: Style = here ? { fg: "accent", bold: true } : focused ? {} : { fg: "dim" };
  const box: Span[] = checked ? [{ ...style, text: checked.has(option.value) ? "[x] " : "[ ] " }] : [];
  return [{ ...style, text: here ? "> " : "  " }, [spaces(2 * Math.min(option.depth ?? 0, 10)), ...box], style];
}

/** Options in full, wrapped where they are long: nothing is chosen on half its text. */
export function numberedRows(state: ListState, width: number, rows: number): Panel {
  const { options, own, cursor, field } = state;
  const all: SelectOption[] = own ? [...options, { value: "", label: own.label }] : [...options];
  const panelOf = ([option, index]: [SelectOption, number]): Panel => {
    const isOwn = index === options.length;
    const [mark, before, style] = look(isOwn ? { ...state, checked: undefined } : state, option, index);
    const lead = [mark, { fg: "faint", ...style, text: index < 9 ? `${index + 1} ` : "  " } as const, ...before];
    const margin = spansWidth(lead);
    const text = paragraphs(option.label, width - margin, style);
    if (option.detail) text.push(...paragraphs(option.detail, width - margin, { fg: "dim" }));
    const writing = isOwn && index === cursor.index;
    const ghost = field.text ? undefined : own?.ghost;
    const answer =
      (writing || (isOwn && field.text !== "")) &&
      field.render({ lead: [spaces(margin)], width, maxRows: OWN_ANSWER_ROWS, ghost });
    return stack(indent(text, lead), answer && (writing ? answer : answer.lines));
  };
  for (let count = Math.min(all.length, rows); ; count--) {
    const hidden = all.length - count;
    const more = hidden > 0 && hints([`${cursor.index + 1} of ${all.length}`, "↑↓ for more"], width);
    const panel = stack(...cursor.window(all, count).map(panelOf), more);
    if (panel.lines.length <= rows || count <= 1) return panel;
  }
}

/** The filter, and under it `rows` rows whatever matches, so that nothing moves while typing. */
export function pickerRows(state: ListState, { width }: Canvas, rows: number): Panel {
  const { options, cursor, field, focused } = state;
  const edge = Math.min(width, OUTCOME_COLUMN);
  const lines = cursor.window(options, rows).map(([option, index]): Line => {
    const [mark, before, style] = look(state, option, index);
    const left = [mark, ...before, phrase(option.label, style)];
    // The label keeps at least half the row.
    const room = Math.max(edge - spansWidth(left) - 2, Math.floor(edge / 2));
    return { spans: spread(left, truncate([phrase(option.detail ?? "", { fg: "dim" })], room), edge) };
  });
  if (lines.length === 0) lines.push(...hints(["Nothing matches"], width));
  const place = options.length > rows ? `  ${cursor.index + 1}/${options.length}` : "";
  const ghost = (field.text ? "" : "Type to filter") + place;
  const filter = field.render({ lead: [{ text: "/ ", fg: focused ? "accent" : "faint" }], width, maxRows: 1, ghost });
  const list = Array.from({ length: rows }, (_, row) => lines[row] ?? BLANK);
  return stack(filter, list);
}
