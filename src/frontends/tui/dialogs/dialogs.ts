import type { Answer, Interaction } from "../../../protocol/interaction.ts";
import type { Prompt } from "../prompt/prompt.ts";
import type { Ui } from "../ui.ts";
import type { Dialog } from "./frame.ts";
import { openDialog } from "./open.ts";

/** A key that comes sooner than a person can react was meant for whatever had the keyboard before. */
const REACTION_MS = 250;

/** Shows the session's questions one at a time, and decides when one may have the keyboard. */
export class Dialogs {
  private shown?: { interaction: Interaction; dialog: Dialog; invited: boolean };
  /** Whether the user's last key answered a question, so that a next one is expected. */
  private followingUp = false;
  private deafUntil = 0;

  constructor(
    private readonly ui: Ui,
    private readonly prompt: Prompt,
  ) {}

  get dialog(): Dialog | undefined {
    return this.shown?.dialog;
  }

  get deadline(): number | undefined {
    const interaction = this.shown?.interaction;
    return interaction?.kind === "permission" ? interaction.deadline : undefined;
  }

  /** A draft keeps the keyboard, except from a dialog that the user has just asked for. */
  get inFront(): boolean {
    return this.shown !== undefined && (this.shown.invited || this.prompt.empty);
  }

  /** Whether the key that has just come goes to the dialog. */
  takesKey(): boolean {
    [this.followingUp, this.prompt.commanded] = [false, false];
    if (!this.inFront) this.hold();
    return this.inFront && (this.shown?.invited === true || performance.now() >= this.deafUntil);
  }

  /** Starts the pause before a dialog takes keys. */
  hold(): void {
    this.deafUntil = performance.now() + REACTION_MS;
  }

  /** Follows the session's list of open questions. */
  sync(): void {
    const { interactions } = this.ui.session;
    if (interactions.some(({ id }) => id === this.shown?.interaction.id)) return;
    const [interaction] = interactions;
    // The question was dismissed or withdrawn, but the words typed into it stay.
    const written = this.shown?.dialog.written;
    if (written) this.prompt.restore([written]);
    this.shown = undefined;
    if (!interaction) return;
    const fromModel = "callId" in interaction && interaction.callId !== undefined;
    const invited = !fromModel && (this.prompt.commanded || this.followingUp);
    const dialog = openDialog(this.ui, interaction, (answer) => this.answer(interaction, answer));
    this.shown = { interaction, dialog, invited };
    this.hold();
  }

  private answer({ id }: Interaction, answer: Answer): void {
    const { session } = this.ui;
    const stops = typeof answer === "object" && answer !== null && "interrupt" in answer;
    // What was queued would start a new turn the moment that this one ends.
    if (stops) this.ui.attempt(this.prompt.takeBack("withdraw"));
    this.ui.attempt(session.client.send("answer", { id, answer }));
    // It goes now, so that the keys which follow in the same read cannot reach it.
    session.interactions = session.interactions.filter((one) => one.id !== id);
    if (typeof answer === "object" && answer && ("text" in answer || "feedback" in answer)) this.shown = undefined;
    this.sync();
    this.followingUp = true;
  }
}
