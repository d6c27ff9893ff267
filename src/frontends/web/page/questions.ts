import type { Answer, Interaction } from "../../../protocol/interaction.ts";
import type { Composer } from "./composer.ts";
import { announce, byId, complain, isTouchScreen, onClick, render, sleep } from "./dom.ts";
import { Picker } from "./picker.ts";
import { questionHtml } from "./question-forms.ts";

/** A key or a tap that comes sooner than a person can react was meant for whatever was there before. */
const REACTION_MS = 350;

/** One open question, above the prompt. It never takes the keyboard from a draft. */
export class QuestionPanel {
  private readonly form = document.createElement("form");
  private readonly field: HTMLInputElement | null;
  private readonly picker?: Picker;
  private answered = false;

  constructor(
    readonly question: Interaction,
    private readonly composer: Composer,
    private readonly send: (answer: Answer) => Promise<void>,
  ) {
    const { form } = this;
    Object.assign(form, { id: "question", className: question.kind, tabIndex: -1 });
    form.setAttribute("aria-labelledby", "question-title");
    render(form, questionHtml(question));
    byId("question-slot").append(form);
    this.field = form.querySelector("[name=text]");
    if (question.kind === "select")
      this.picker = new Picker(
        form,
        question,
        () => this.typed,
        (selection) => this.answer(selection),
      );
    onClick(form, "answer", (choice) => this.choose(choice));
    form.addEventListener("keydown", (event) => this.press(event));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });

    const fromModel = "callId" in question && question.callId !== undefined;
    if (fromModel) this.pause(sleep(REACTION_MS));
    const typing = composer.hasText || document.activeElement?.matches("input");
    if (typing) announce(`Chanto asks: ${form.querySelector("h2")?.textContent}`);
    else (!fromModel && !isTouchScreen() && this.field ? this.field : form).focus();
  }

  /** The question was answered, here or elsewhere, or withdrawn. Words that were never sent go to the prompt. */
  close(): void {
    const { question, form, typed } = this;
    const isProse =
      question.kind === "input"
        ? !question.secret && typed !== question.initial?.trim()
        : question.kind !== "select" || question.filter === undefined;
    if (!this.answered && isProse && typed) this.composer.restore([typed]);
    const focused = form.contains(document.activeElement);
    form.remove();
    if (focused) this.composer.focus();
  }

  private get typed(): string {
    return this.field?.value.trim() ?? "";
  }

  private press(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, altKey } = event;
    const target = event.target as HTMLElement;
    if (event.isComposing) return;
    const plain = !ctrlKey && !metaKey && !altKey && target !== this.field;
    const numbered = plain && /^\d$/.test(key) && this.form.querySelector<HTMLElement>(`[aria-keyshortcuts="${key}"]`);
    if (key === "Escape") this.choose("dismiss");
    else if (numbered) numbered.click();
    else if (this.picker && /^Arrow(Up|Down)$/.test(key) && !target.matches(".subject"))
      this.picker.move(key === "ArrowUp" ? -1 : 1);
    else if (key === "Enter" && (ctrlKey || metaKey || !target.matches("button, textarea, summary, a"))) this.submit();
    else {
      // Words typed at a question are a message that was begun a moment too late, or an answer of the user's own.
      if (plain && key.length === 1 && key !== " ") (this.picker && this.field ? this.field : this.composer).focus();
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  /** What enter does. Alone, it approves nothing. */
  private submit(): void {
    if (this.picker) this.picker.submit();
    else if (this.question.kind === "input") this.answer(this.field?.value ?? "");
    else if (this.typed) this.choose("deny");
  }

  private choose(choice: string): void {
    const { kind } = this.question;
    const feedback = this.typed;
    if (kind !== "permission") this.answer(kind === "confirm" ? choice === "yes" : null, false);
    else if (choice === "allow" || choice === "always") this.answer({ decision: choice }, false);
    else if (choice === "deny" && feedback) this.answer({ decision: "deny", feedback });
    else this.answer({ decision: "deny", interrupt: true }, false);
  }

  /** `carriesText` says that what was typed goes with it. */
  private answer(answer: Answer, carriesText = true): void {
    if (this.form.ariaDisabled) return;
    this.answered = carriesText;
    const sent = this.send(answer).catch((error: unknown) => {
      this.answered = false;
      complain(error);
    });
    this.pause(sent);
  }

  private pause(until: Promise<unknown>): void {
    this.form.ariaDisabled = "true";
    this.form.role = "group";
    void until.then(() => {
      this.form.ariaDisabled = null;
    });
  }
}
