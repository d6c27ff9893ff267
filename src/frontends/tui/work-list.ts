import { type WorkRow, workPanel, workRows } from "../../view/background.ts";
import type { Line } from "../../view/line.ts";
import { AgentView } from "./agent-view.ts";
import type { Actions, Context } from "./keys/defaults.ts";
import type { Focus } from "./keys/focus.ts";
import type { Prompt } from "./prompt/prompt.ts";
import type { Ui } from "./ui.ts";

const SHORT_SCREEN = 24;

/** The agents and background shells under the prompt, and which agent's transcript is shown. */
export class WorkList implements Focus {
  private id?: string;
  private drawn: { shown: WorkRow[]; height: number } = { shown: [], height: 0 };

  readonly actions: Actions = {
    "select:previous": () => this.select(this.index - 1),
    "select:next": () => this.select(Math.min(this.index + 1, this.rows.length - 1)),
    "select:cancel": () => this.select(-1),
    "select:accept": () => this.open(this.rows[this.index]),
    "footer:stop": () => this.stop(this.rows[this.index]),
  };

  constructor(
    private readonly ui: Ui,
    private readonly prompt: Prompt,
  ) {}

  /** -1 while the prompt has the keyboard, as it does again once the selected row has gone. */
  get index(): number {
    return this.id === undefined ? -1 : this.rows.findIndex(({ id }) => id === this.id);
  }

  private get rows(): WorkRow[] {
    return workRows(this.ui.session.status, this.ui.session.viewed?.agent);
  }

  /** Nothing while it is `hidden`. */
  render(hidden: boolean): Line[] {
    const { screen, session } = this.ui;
    const { index } = this;
    if (index < 0) this.id = undefined;
    const { lines, shown } = workPanel(hidden ? [] : this.rows, {
      width: screen.width,
      now: Date.now(),
      selected: index < 0 ? undefined : index,
      viewed: session.viewed?.agent.name,
      maxRows: screen.height < SHORT_SCREEN ? 3 : 5,
    });
    this.drawn = { shown, height: lines.length };
    return lines;
  }

  select(index: number): void {
    this.id = this.rows[index]?.id;
  }

  /** The list ends at the screen's last row. */
  click(y: number): void {
    const row = this.drawn.shown[y - (this.ui.screen.height - this.drawn.height)];
    if (row) this.open(row);
  }

  stopAll(): void {
    this.ui.attempt(this.ui.session.client.send("stopAgent", {}));
    for (const row of this.rows) if (row.kind === "job") this.stop(row);
  }

  contexts(): Context[] {
    return ["Footer", "Select"];
  }

  /** Typing goes back to the prompt. */
  press(): boolean {
    this.select(-1);
    return false;
  }

  paste(): boolean {
    return this.press();
  }

  private open(row: WorkRow | undefined): void {
    this.select(-1);
    if (row?.kind === "job") this.prompt.command("/bashes");
    else this.ui.view(row?.kind === "agent" ? new AgentView(this.ui, row.agent) : undefined);
  }

  private stop(row: WorkRow | undefined): void {
    const { ui } = this;
    if (row?.kind === "job") ui.attempt(ui.session.client.send("stopJob", { id: row.id }));
    if (row?.kind !== "agent") return;
    const { background, state } = row.agent;
    if (background || state === "failed" || state === "stopped")
      ui.attempt(ui.session.client.send("stopAgent", { id: row.id }));
    else ui.flash("A foreground agent stops with the turn: esc in main");
  }
}
