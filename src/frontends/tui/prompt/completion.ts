import type { CommandInfo } from "../../../protocol/requests/session.ts";
import {
  type Candidate,
  COMMAND_WORD,
  commandCandidate,
  MENTION_CHARS,
  MENTION_WORD,
  pathCandidate,
} from "../../../view/completion.ts";
import { matching } from "../../../view/matching.ts";
import type { Editor } from "../editing/editor.ts";
import { ListCursor } from "../list.ts";
import type { Ui } from "../ui.ts";
import type { History } from "./history.ts";

/** The `/command` or `@file` list for the word at the caret. */
export class Completion {
  candidates: Candidate[] = [];
  cursor = new ListCursor();
  /** The word that the list is for. It ends at the caret. */
  private word = "";
  private commands: CommandInfo[] = [];
  private dismissed = false;
  /** Set while the list on show is still that of an earlier word. */
  private pending?: Promise<void>;

  constructor(
    private readonly ui: Ui,
    private readonly editor: Editor,
    private readonly history: History,
  ) {}

  get open(): boolean {
    return this.candidates.length > 0 && !this.dismissed;
  }

  get loading(): boolean {
    return this.pending !== undefined;
  }

  /** What the command that has just been typed takes, such as "[provider]". */
  get argumentHint(): string | undefined {
    return this.commands.find(({ name }) => this.editor.text === `/${name} `)?.args;
  }

  /** Follows the draft. */
  update(): void {
    const { text, caret } = this.editor;
    const before = this.history.isShowing(text) ? "" : text.slice(Math.max(0, caret - MENTION_CHARS), caret);
    const command = caret === text.length ? COMMAND_WORD.exec(before) : null;
    const mention = MENTION_WORD.exec(before);
    const word = (command ?? mention)?.[0] ?? "";
    if (word === this.word) return;
    const fresh = word[0] !== this.word[0];
    [this.word, this.dismissed] = [word, false];
    if (fresh) this.offer([]);
    if (command) this.offerCommands();
    // Commands come and go with the files that define them.
    if (command && fresh) this.ui.attempt(this.loadCommands());
    this.pending = mention ? this.offerPaths(mention[1] ?? mention[2] ?? "") : undefined;
    if (this.pending) this.ui.attempt(this.pending);
  }

  dismiss(): void {
    this.dismissed = true;
  }

  accept(): void {
    const { pending, word, editor } = this;
    const chosen = this.candidates[this.cursor.index];
    if (pending) this.ui.attempt(pending.then(() => word === this.word && this.accept()));
    else if (chosen) editor.replace(editor.caret - word.length, editor.caret, chosen.text);
    this.update();
  }

  /** What enter does with the list open. Returns whether the draft should then be sent. */
  enter(): boolean {
    const chosen = this.candidates[this.cursor.index]?.text ?? "";
    if (this.pending || chosen.trimEnd() === this.word) return true;
    const command = this.commands.find(({ name }) => chosen === `/${name} `);
    // A command that was matched by its description or a few letters is too much of a guess to run unasked.
    const meant = [command?.name, ...(command?.aliases ?? [])].some((name) => `/${name}`.startsWith(this.word));
    const picked = this.cursor.index > 0;
    this.accept();
    return command !== undefined && (meant || picked) && !command.args?.startsWith("<");
  }

  private offer(candidates: Candidate[]): void {
    this.candidates = candidates;
    this.cursor = new ListCursor();
  }

  private async loadCommands(): Promise<void> {
    await this.ui.shown();
    const used = this.history.entries.filter((entry) => entry.startsWith("/")).map((entry) => entry.split(/\s/, 1)[0]);
    const age = ({ name }: CommandInfo): number => (used.indexOf(`/${name}`) + 1 || used.length + 1) - 1;
    const commands = await this.ui.session.client.send("commands");
    const changed = commands.length !== this.commands.length;
    this.commands = commands.toSorted((a, b) => age(a) - age(b) || (a.name < b.name ? -1 : 1));
    if (this.word.startsWith("/") && (changed || this.cursor.index === 0)) this.offerCommands();
  }

  private offerCommands(): void {
    const describe = ({ name, aliases = [], summary }: CommandInfo): { names: string[]; more: string } => ({
      names: [name, ...aliases],
      // Two or three letters are in nearly every summary.
      more: this.word.length > 4 ? summary : "",
    });
    const found = matching(this.commands, this.word.slice(1), describe);
    this.offer(found.map(commandCandidate));
  }

  /** The old list stays until the new one is there, so it does not flicker. */
  private async offerPaths(query: string): Promise<void> {
    const { word } = this;
    await this.ui.shown();
    const { client } = this.ui.session;
    const paths =
      word === this.word &&
      (await Promise.all([client.send("completePath", { query }), client.send("completeResource", { query })])).flat();
    if (!paths || word !== this.word) return;
    this.pending = undefined;
    this.offer(paths.map(pathCandidate));
  }
}
