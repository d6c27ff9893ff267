import type { Input } from "../../../protocol/interaction.ts";
import type { Canvas } from "../../../view/canvas.ts";
import { editable, Field } from "../editing/field.ts";
import type { Actions, Context } from "../keys/defaults.ts";
import type { Key } from "../keys/key.ts";
import { hints, type Panel, stack } from "../panel.ts";
import type { Ui } from "../ui.ts";
import { type Dialog, titleLines } from "./frame.ts";

export class InputDialog implements Dialog {
  private readonly field: Field;

  readonly actions: Actions = {
    "chat:submit": () => this.enter(),
    "chat:cancel": () => this.answer(null),
    "app:interrupt": () => this.answer(null),
    "app:exit": (key) => this.field.text !== "" && this.press(key),
    "chat:newline": () => void (this.question.multiline && this.field.insert("\n")),
    "chat:externalEditor": () => void (this.question.secret || this.ui.attempt(this.editElsewhere())),
    "history:previous": () => void this.field.moveRow(-1),
    "history:next": () => void this.field.moveRow(1),
  };

  constructor(
    private readonly ui: Ui,
    private readonly question: Input,
    private readonly answer: (text: string | null) => void,
  ) {
    this.field = new Field(editable(question.initial ?? ""));
  }

  contexts(): Context[] {
    return ["Chat"];
  }

  press(key: Key): boolean {
    this.field.press(key);
    return true;
  }

  paste(text: string): boolean {
    if (this.question.multiline) this.field.insert(text);
    else this.field.insertFlat(text);
    return true;
  }

  render({ width }: Canvas, rows: number, focused: boolean): Panel {
    const { title, secret, multiline } = this.question;
    const heading = titleLines(title, undefined, width);
    const lead = [{ text: "> ", fg: focused ? "accent" : "faint" } as const];
    const newline = multiline && `${this.ui.keymap.keysFor("chat:newline") ?? "\\ enter"} new line`;
    return stack(
      heading,
      this.field.render({ lead, width, secret, maxRows: Math.max(1, rows - heading.length - 1) }),
      focused && hints(["enter accepts", "esc cancels", newline], width),
    );
  }

  private enter(): void {
    if (!this.question.multiline || !this.field.continueLine()) this.answer(this.field.text);
  }

  private async editElsewhere(): Promise<void> {
    const { editElsewhere } = await import("../terminal/programs.ts");
    const saved = await editElsewhere(this.ui.screen, "answer.md", this.field.text);
    if (saved === undefined) return;
    this.field.set("");
    this.paste(editable(saved).trimEnd());
  }
}
