import { readLimited } from "../../../platform/input.ts";
import { toProblem } from "../../../protocol/problem.ts";
import type { Submission } from "../../../protocol/turn.ts";
import { lineEnd } from "../editing/boundaries.ts";
import { editable, Field } from "../editing/field.ts";
import type { Vim } from "../editing/vim.ts";
import type { Actions, Context } from "../keys/defaults.ts";
import type { Focus } from "../keys/focus.ts";
import type { Key } from "../keys/key.ts";
import type { Ui } from "../ui.ts";
import { Attachments, pastedImagePath, TAG } from "./attachments.ts";
import { Completion } from "./completion.ts";
import { History } from "./history.ts";

/** Where the user writes. Whatever leaves it unsent goes to the history. */
export class Prompt implements Focus {
  readonly field: Field = new Field("", TAG);
  readonly history: History;
  readonly completion: Completion;
  vim?: Vim;
  /** Whether the last key sent a command, which may be about to ask something. */
  commanded = false;
  /** Resolves once the draft is back from the external editor, whose text replaces it. */
  returned: Promise<unknown> = Promise.resolve();
  private readonly attachments = new Attachments();
  private stashed?: string;
  private warmed = false;
  /** Submissions leave in order, even when one waits for an image. */
  private outbox: Promise<unknown> = Promise.resolve();

  readonly actions: Actions = {
    "chat:submit": () => this.enter(),
    "chat:queueSubmit": () => this.submit("turn"),
    "chat:sendNow": () => this.submit("now"),
    "chat:newline": () => this.field.insert("\n"),
    "chat:undo": () => this.field.undo(),
    "chat:stash": () => this.stash(),
    "chat:clearInput": () => this.clear(),
    "chat:externalEditor": () => {
      const editing = this.editElsewhere();
      this.returned = Promise.allSettled([editing]);
      this.ui.attempt(editing);
    },
    "chat:imagePaste": () => this.ui.attempt(this.pasteClipboard()),
    "chat:acceptSuggestion": () => this.complete(),
    "app:toggleTranscript": () => this.expandPaste(),
    "history:previous": () => this.vertical(-1),
    "history:next": () => this.vertical(1),
    "autocomplete:accept": () => this.completion.accept(),
    "autocomplete:dismiss": () => this.completion.dismiss(),
    "autocomplete:previous": () => this.completion.cursor.step(-1, this.completion.candidates.length),
    "autocomplete:next": () => this.completion.cursor.step(1, this.completion.candidates.length),
  };

  constructor(private readonly ui: Ui) {
    this.history = new History(ui);
    this.completion = new Completion(ui, this.field, this.history);
  }

  get empty(): boolean {
    return this.field.text === "";
  }

  contexts(): Context[] {
    return this.completion.open ? ["Autocomplete", "Chat"] : ["Chat"];
  }

  async useVim(on: boolean): Promise<void> {
    this.vim = on ? (this.vim ?? new (await import("../editing/vim.ts")).Vim(this.field)) : undefined;
  }

  intercept(key: Key): boolean {
    // With nothing to edit, esc stops a turn in one press, in any mode.
    if (key.stroke === "escape" && (this.completion.open || (this.empty && this.ui.session.status.busy))) return false;
    if (!this.vim || (this.empty && key.text === "?")) return false;
    if (this.empty && /^[/!@]$/.test(key.text)) this.vim.mode = "insert";
    if (this.vim.press(key)) return true;
    if (this.vim.mode === "insert" || !key.text) return false;
    this.vertical(key.text === "k" ? -1 : 1);
    return true;
  }

  press(key: Key): boolean {
    return this.field.press(key);
  }

  paste(pasted: string): boolean {
    const path = /^[/!]/.test(this.field.text) ? undefined : pastedImagePath(pasted, this.ui.session.status.cwd);
    if (path) this.attachImage(Promise.try(readLimited, path), pasted);
    else this.field.insert(this.attachments.paste(pasted, this.ui.settings.collapsePastes));
    return true;
  }

  /** Follows up on whatever changed the draft. */
  refresh(): void {
    this.completion.update();
    if (this.empty) this.warmed = false;
    if (this.warmed || !/^[^/!]/.test(this.field.text)) return;
    this.warmed = true;
    // By then the draft may have been sent, and there is nothing to get ahead of.
    this.ui.attempt(this.ui.shown().then(() => (this.empty ? undefined : this.ui.session.client.send("typing"))));
  }

  /** Types text at the cursor, apart from the word before it. */
  insertWord(text: string): void {
    const { field } = this;
    field.insert((/\S/.test(field.text.charAt(field.caret - 1)) ? " " : "") + editable(text));
    this.refresh();
  }

  /** Puts text before the draft, which stays. */
  restore(texts: readonly string[]): void {
    this.field.set([...texts.map(editable), this.field.text].filter(Boolean).join("\n"));
    this.refresh();
  }

  /** Takes back what was queued. */
  async takeBack(request: "interrupt" | "withdraw"): Promise<void> {
    const typed = await this.ui.session.client.send(request);
    if (typed.length > 0) this.restore(typed.map((submission) => this.attachments.draftOf(submission)));
  }

  clear(): void {
    this.history.remember(this.field.text, this.attachments.expand(this.field.text));
    this.field.set("");
    if (this.vim) this.vim.mode = "insert";
  }

  /** Sends a command that a key stands for. The draft stays. */
  command(text: string): void {
    this.commanded = true;
    if (this.ui.session.viewed) this.ui.view();
    this.ui.attempt(this.ui.session.submit({ content: [{ type: "text", text }] }));
  }

  submit(delivery?: Submission["delivery"]): void {
    const draft = this.field.text.replace(/^\s*\n/, "").trimEnd();
    if (!draft) return;
    const { viewed } = this.ui.session;
    if (viewed && !/^[/!]/.test(draft)) {
      if (viewed.message(this.attachments.expand(draft))) this.clear();
      return;
    }
    if (viewed) this.ui.view();
    this.field.set(draft);
    this.clear();
    if (this.stashed) this.stash();
    this.commanded = draft.startsWith("/");
    this.outbox = this.outbox.then(async () => {
      const submission = await this.attachments.submission(draft);
      this.ui.attempt(this.ui.session.submit({ ...submission, delivery }));
      this.ui.sent();
    });
  }

  private enter(): void {
    const { field, completion } = this;
    if (this.empty) this.ui.attempt(this.ui.session.client.send("retryNow"));
    else if (!field.continueLine() && (!completion.open || completion.enter())) this.submit();
  }

  /** Tab with no list open. */
  private complete(): void {
    if (this.empty) this.field.set(editable(this.ui.session.status.suggestion ?? ""));
    else if (this.completion.loading) this.completion.accept();
  }

  private stash(): void {
    const { text } = this.field;
    this.clear();
    this.field.set(this.stashed ?? "");
    this.stashed = text || undefined;
    if (text) this.ui.flash("Stashed until the next prompt is sent");
  }

  /** Within the text, then through the history. */
  private vertical(direction: 1 | -1): boolean {
    const { field, history, ui } = this;
    const browsing = history.isShowing(field.text) && field.caret === field.text.length;
    if (!browsing && field.moveRow(direction)) return true;
    if (this.empty && direction < 0 && ui.session.queued.some(({ automatic }) => !automatic)) {
      ui.attempt(this.takeBack("withdraw"));
      return true;
    }
    // A key can come before the first frame is out.
    history.load();
    if (history.loading) {
      ui.attempt(history.loading.then(() => this.vertical(direction)));
      return true;
    }
    const text = history.step(direction < 0 ? 1 : -1, field.text);
    if (text !== undefined) field.set(editable(text));
    else if (direction > 0) field.caret = lineEnd(field.text, field.caret);
    return text !== undefined;
  }

  private expandPaste(): boolean {
    const atom = this.field.atomAtCaret();
    const text = atom && this.attachments.pasteBehind(this.field.text.slice(atom.from, atom.to));
    if (!atom || text === undefined) return false;
    this.field.replace(atom.from, atom.to, this.attachments.paste(text, false));
    return true;
  }

  private async editElsewhere(): Promise<void> {
    const { editElsewhere } = await import("../terminal/programs.ts");
    const saved = await editElsewhere(this.ui.screen, "prompt.md", this.attachments.expand(this.field.text));
    if (saved !== undefined) this.field.set(editable(saved).trimEnd());
  }

  private async pasteClipboard(): Promise<void> {
    const content = await this.ui.clipboard.read();
    if (content === undefined) this.ui.flash("No image on the clipboard. Paste a file's path instead");
    else if (typeof content === "string") this.paste(editable(content));
    else this.attachImage(Promise.resolve(content), "");
  }

  /** If it turns out not to be an image, `fallback` takes the tag's place. */
  private attachImage(bytes: Promise<Uint8Array>, fallback: string): void {
    const fitted = Promise.all([import("../../../platform/image.ts"), bytes]).then(
      async ([{ fitImage }, data]) => (await fitImage(data)).block,
    );
    const tag = this.attachments.addImage(
      fitted.catch((error: unknown) => {
        this.field.set(this.field.text.replace(tag, () => fallback));
        this.ui.session.transcript.notice("warning", {
          message: `The image could not be attached: ${toProblem(error).message}`,
        });
        this.ui.redraw();
        return undefined;
      }),
    );
    this.field.insert(tag);
  }
}
