import type { Select, Selection, SelectOption } from "../../../protocol/interaction.ts";
import { matching } from "../../../view/matching.ts";
import { commandViewHtml } from "./blocks.ts";
import { onClick, render } from "./dom.ts";
import { optionsHtml } from "./question-forms.ts";

/** The options of a select question, inside its form. */
export class Picker {
  private options: SelectOption[] = [];
  private current?: SelectOption;
  private readonly ticked = new Set<string>();

  constructor(
    private readonly form: HTMLFormElement,
    private readonly question: Select,
    private readonly typed: () => string,
    private readonly answer: (selection: Selection) => void,
  ) {
    this.narrow();
    this.highlight(this.options.find(({ value }) => value === question.initial) ?? this.options[0]);
    onClick(form, "option", (value) => this.press(value));
    onClick(form, "action", (action) => this.submit(action));
    form.addEventListener("input", () => {
      this.narrow();
      this.highlight(this.options[0]);
    });
  }

  move(by: number): void {
    const { options, current } = this;
    const onOption = document.activeElement?.matches("[data-option]");
    this.highlight(options.at(((current ? options.indexOf(current) : -1) + by) % options.length));
    if (onOption || this.question.multiple) this.row?.focus();
  }

  submit(action?: string): void {
    const { multiple, filter, freeText } = this.question;
    const text = this.typed();
    const own = freeText && filter === undefined && text;
    const values = multiple ? [...this.ticked] : own || !this.current ? [] : [this.current.value];
    if (values.length > 0 || multiple || action || (freeText && text))
      this.answer({ values, action, text: filter === undefined ? text || undefined : text });
  }

  private get row(): HTMLElement | null {
    return this.form.querySelector("[aria-current=true]");
  }

  /** A row with a preview or actions is only highlighted by its first press, as a finger cannot hover. */
  private press(value: string): void {
    const { multiple, actions, filter } = this.question;
    const option = this.options.find((one) => one.value === value);
    const looksFirst = (option?.preview || actions?.length) && option !== this.current;
    if (multiple && !this.ticked.delete(value)) this.ticked.add(value);
    this.highlight(option);
    if (!multiple && !looksFirst)
      this.answer({ values: [value], text: filter === undefined ? undefined : this.typed() });
  }

  private narrow(): void {
    const { options, filter } = this.question;
    this.options = matching(options, filter === undefined ? "" : this.typed(), ({ label, detail, keywords }) => ({
      names: [label],
      more: [detail, keywords].join(" "),
    }));
  }

  private highlight(option: SelectOption | undefined): void {
    this.current = option;
    const part = (name: string): Element => this.form.querySelector(name) as Element;
    render(part(".options"), optionsHtml(this.question, this.options, option, this.ticked));
    render(part(".preview"), option?.preview && commandViewHtml(option.preview));
    this.row?.scrollIntoView({ block: "nearest" });
  }
}
