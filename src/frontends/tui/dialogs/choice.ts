import type { Select, Selection, SelectOption } from "../../../protocol/interaction.ts";
import type { Canvas } from "../../../view/canvas.ts";
import { clock } from "../../../view/format.ts";
import { BLANK, type Line } from "../../../view/line.ts";
import { matching } from "../../../view/matching.ts";
import { Field } from "../editing/field.ts";
import type { Actions, Context } from "../keys/defaults.ts";
import { type Key, parseStroke } from "../keys/key.ts";
import { ListCursor } from "../list.ts";
import { hints, type Panel, stack } from "../panel.ts";
import { type Dialog, Pane, prose, titleLines } from "./frame.ts";
import { numberedRows, pickerRows } from "./rows.ts";

/** A selection, with what confirmations and approvals add to it. */
export interface Choice extends Omit<Select, "kind"> {
  place?: string;
  /** Stands between the view and the options. */
  note?: string;
  deadline?: number;
  /** The row for an answer in the user's words, and whether it may be left empty. */
  own?: { label: string; ghost: string; optional?: boolean };
  hints?: (string | false | undefined)[];
}

const PICKER_ROWS = 10;
const PREVIEW_ROWS = 8;
const ARROWS: Record<string, string> = { left: "←", right: "→" };

/** Every dialog that is answered from a list: numbered options, or a picker with a filter. */
export class ChoiceDialog implements Dialog {
  private options: SelectOption[] = [];
  private cursor = new ListCursor();
  private readonly checked = new Set<string>();
  /** A picker's filter, or the user's own answer. */
  private readonly field: Field;
  private readonly picker: boolean;
  private readonly own?: Choice["own"];
  private readonly pane?: Pane;
  private preview?: Pane;
  private tallest?: number;

  readonly actions: Actions = {
    "select:accept": () => this.accept(),
    "confirm:yes": () => this.accept(),
    "select:cancel": () => this.answer(null),
    "confirm:no": () => this.answer(null),
    "app:interrupt": () => this.answer(null),
    "select:previous": () => this.step(-1),
    "confirm:previous": () => this.step(-1),
    "select:next": () => this.step(1),
    "confirm:next": () => this.step(1),
    "select:pageUp": () => this.page(-1),
    "select:pageDown": () => this.page(1),
    "select:first": () => !this.writing && this.cursor.moveTo(0),
    "select:last": () => !this.writing && this.cursor.moveTo(this.count - 1),
    "confirm:toggle": () => this.choice.multiple === true && this.toggle(),
  };

  constructor(
    private readonly choice: Choice,
    private readonly answer: (selection: Selection | null) => void,
  ) {
    this.picker = choice.filter !== undefined;
    this.field = new Field(choice.filter);
    const own = choice.freeText ? { label: "Something else", ghost: "type your answer" } : undefined;
    this.own = this.picker ? undefined : (choice.own ?? own);
    this.pane = choice.view && new Pane(choice.view, choice.view.kind === "code" ? 4 : 2);
    this.narrow();
    this.cursor.moveTo(this.options.findIndex(({ value }) => value === choice.initial));
  }

  private get count(): number {
    return this.options.length + (this.own ? 1 : 0);
  }

  /** With nothing to choose, it only shows its view. */
  private get readOnly(): boolean {
    return !this.picker && this.count === 0;
  }

  /** Whether the row for the user's own answer is highlighted. */
  private get writing(): boolean {
    return this.own !== undefined && this.cursor.index === this.options.length;
  }

  get written(): string | undefined {
    return this.own && this.field.text.trim();
  }

  contexts(): Context[] {
    return this.picker ? ["Select"] : ["Confirmation", "Select"];
  }

  /** Row actions, and typing, which comes before any letter that is bound. */
  intercept(key: Key): boolean {
    const action = this.choice.actions?.find((one) => parseStroke(one.key) === key.stroke);
    if (action) this.answer({ ...this.selection(), action: action.id });
    else if (key.stroke === "tab" && this.choice.multiple) this.toggle();
    else if ((key.stroke === "ctrl+d" && this.field.text) || (key.text && (this.picker || this.writing)))
      this.press(key);
    else return false;
    return true;
  }

  press(key: Key): boolean {
    if (this.picker || this.writing) {
      const { text } = this.field;
      this.field.press(key);
      if (this.field.text !== text) this.narrow();
      return true;
    }
    if (!/^[1-9]$/.test(key.text) || Number(key.text) > this.count) return false;
    this.cursor.moveTo(Number(key.text) - 1);
    if (this.choice.multiple) this.toggle();
    else if (!this.writing) this.accept();
    return true;
  }

  paste(text: string): boolean {
    if (!this.picker && !this.writing) return false;
    this.field.insertFlat(text);
    this.narrow();
    return true;
  }

  scroll(rows: number): void {
    (this.pane ?? this.preview)?.scroll(rows);
  }

  render(canvas: Canvas, rows: number, focused: boolean): Panel {
    const { width } = canvas;
    const { title, place, note, deadline, multiple, options } = this.choice;
    const heading = titleLines(title, place, width);
    const countdown = deadline && `Denied in ${clock(deadline - Date.now() + 999)} if unanswered.`;
    const notes = [note, countdown].flatMap((text) => (text ? prose(text, width) : []));
    const keys = focused ? this.hintLines(width) : [];
    const view = this.options[this.cursor.index]?.preview;
    if (view !== this.preview?.view) this.preview = view && new Pane(view);

    // The choices are served first, less a few rows for each view; the views share what is left.
    let room = rows - heading.length - notes.length - keys.length - 1;
    const previews = options.some(({ preview }) => preview);
    const reserved = Math.min((this.pane ? 4 : 0) + (previews ? 6 : 0), Math.floor(room / 2));
    const { cursor, field, own } = this;
    const list = { options: this.options, cursor, field, own, checked: multiple ? this.checked : undefined, focused };
    const choices = this.picker
      ? pickerRows(list, canvas, Math.max(1, Math.min(PICKER_ROWS, options.length, room - reserved - 1)))
      : numberedRows(list, width, Math.max(1, room - reserved));
    room -= choices.lines.length;
    const share = Math.floor(this.pane ? room / 2 : room) - 1;
    const previewRows = previews ? Math.min(this.previewHeight(canvas), share) : 0;
    const body = this.pane?.render(canvas, room - (previewRows > 0 ? previewRows + 1 : 0));
    // A preview keeps one height, so that the list stands still under the cursor.
    const shown = this.preview?.render(canvas, previewRows) ?? [];
    const preview = previewRows > 0 && [BLANK, ...Array.from({ length: previewRows }, (_, row) => shown[row] ?? BLANK)];
    return stack(heading, body, notes, !this.picker && BLANK, choices, preview, keys);
  }

  /** Enough for the tallest preview. A long list is not measured. */
  private previewHeight(canvas: Canvas): number {
    const { options } = this.choice;
    if (options.length > PICKER_ROWS) return PREVIEW_ROWS;
    const plain = { ...canvas, highlighter: undefined };
    this.tallest ??= Math.max(...options.map(({ preview }) => (preview ? new Pane(preview).lines(plain).length : 0)));
    return Math.min(this.tallest, this.picker ? PREVIEW_ROWS : Number.POSITIVE_INFINITY);
  }

  private hintLines(width: number): Line[] {
    const { multiple, actions = [], hints: given } = this.choice;
    const usual = [
      multiple && `${this.picker ? "tab" : "space"} marks`,
      !this.readOnly && (multiple ? "enter accepts" : "enter picks"),
      ...actions.map(({ key, label }) => label && `${ARROWS[key] ?? key} ${label}`),
      this.readOnly ? "esc closes" : "esc cancels",
    ];
    return hints(given ?? usual, width);
  }

  private narrow(): void {
    const { options } = this.choice;
    if (!this.picker) {
      this.options = options;
      return;
    }
    this.options = matching(options, this.field.text, ({ label, detail = "", keywords = "" }) => ({
      names: [label],
      more: `${detail} ${keywords}`,
    }));
    this.cursor = new ListCursor();
  }

  private step(direction: 1 | -1): void {
    if (this.readOnly) this.scroll(direction);
    else this.cursor.step(direction, this.count);
  }

  private page(direction: 1 | -1): boolean {
    if (this.pane?.page(direction)) return true;
    if (!this.picker) return this.preview?.page(direction) ?? false;
    this.cursor.page(direction, this.count);
    return true;
  }

  private toggle(): void {
    const option = this.options[this.cursor.index];
    if (option && !this.checked.delete(option.value)) this.checked.add(option.value);
  }

  private selection(): Selection {
    const marked = this.choice.options.filter(({ value }) => this.checked.has(value));
    const chosen = marked.length > 0 ? marked : this.options.slice(this.cursor.index, this.cursor.index + 1);
    const text = this.picker || this.writing || this.choice.multiple ? this.field.text.trim() : "";
    return { values: chosen.map(({ value }) => value), ...(text && { text }) };
  }

  private accept(): void {
    const selection = this.selection();
    const written = this.picker ? this.choice.freeText && selection.text : selection.text || this.own?.optional;
    if (this.readOnly) this.answer(null);
    else if (selection.values.length > 0 || written) this.answer(selection);
  }
}
