import type { Environment } from "../../../platform/process.ts";
import { type Event, MAIN_AGENT } from "../../../protocol/event.ts";
import type { Interaction } from "../../../protocol/interaction.ts";
import type { DesktopSettings } from "../../../protocol/requests/terminal.ts";
import type { Status } from "../../../protocol/status.ts";
import type { TurnResult } from "../../../protocol/turn.ts";
import { duration } from "../../../view/format.ts";
import { notify, playSound, type Terminal } from "./notify.ts";
import { Tab, type TabState } from "./tab.ts";

export interface DesktopParts {
  /** Writes escape sequences straight to the terminal. */
  write(text: string): void;
  settings: DesktopSettings;
  status: Status;
  animations?: boolean;
  env?: Environment;
}

/** How long a question waits before it notifies, in a terminal that does not report focus. */
const UNANSWERED_MS = 6000;

interface Waiting {
  interaction: Interaction;
  notified: boolean;
  timer: Timer;
}

/** Tells a user who is looking elsewhere what the session is doing: notifications, sounds and the tab. */
export class Desktop {
  private settings: DesktopSettings;
  private status: Status;
  private animations: boolean;
  private readonly terminal: Terminal;
  private readonly tab: Tab;
  /** Unknown until the terminal reports it. */
  private focused?: boolean;
  private readonly waiting = new Map<string, Waiting>();
  private ending: TabState = { state: "idle" };
  /** The model is at work, so a question interrupts it. A picker that the user opened does not. */
  private working = false;

  constructor({ write, settings, status, animations = true, env = process.env }: DesktopParts) {
    this.settings = settings;
    this.status = status;
    this.animations = animations;
    this.terminal = { write, env };
    this.tab = new Tab(this.terminal);
    this.showTab();
  }

  apply(event: Event): void {
    if (event.type === "status") this.status = { ...this.status, ...event.change };
    else if (event.type === "terminal-settings")
      ({ desktop: this.settings, animations: this.animations } = event.settings);
    else if (event.type === "interaction") this.wait(event.interaction);
    else if (event.type === "interaction-end") this.endWait(event.id);
    else if (event.agent !== MAIN_AGENT) return;
    else if (event.type === "step-start" || event.type === "call-start" || event.type === "activity")
      this.working = this.status.busy;
    else if (event.type === "turn-end") this.finish(event.result);
    else return;
    this.showTab();
  }

  focus(focused: boolean): void {
    this.focused = focused;
    if (!focused) for (const waiting of this.waiting.values()) this.remind(waiting);
  }

  close(): void {
    for (const id of this.waiting.keys()) this.endWait(id);
    this.tab.close();
  }

  private wait(interaction: Interaction): void {
    if (!this.working && interaction.kind !== "permission") return;
    const timer = setTimeout(() => this.focused === undefined && this.remind(waiting), UNANSWERED_MS).unref();
    const waiting = { interaction, notified: false, timer };
    this.waiting.set(interaction.id, waiting);
    if (this.focused === false) this.remind(waiting);
  }

  private endWait(id: string): void {
    clearTimeout(this.waiting.get(id)?.timer);
    this.waiting.delete(id);
  }

  private remind(waiting: Waiting): void {
    if (!waiting.notified)
      notify(`Waiting for you: ${questionText(waiting.interaction)}`, this.settings, this.terminal);
    waiting.notified = true;
  }

  private finish({ outcome, durationMs, text, problem }: TurnResult): void {
    const { working, settings } = this;
    this.working = false;
    if (!working) return;
    this.ending = { state: outcome === "failed" ? "error" : "done" };
    const long = settings.notifyAfterSecs > 0 && durationMs > settings.notifyAfterSecs * 1000;
    if (!long || this.focused || outcome === "interrupted") return;
    const verdict = outcome === "completed" ? "Finished" : outcome === "failed" ? "Failed" : "Stopped";
    const words = problem?.message ?? text;
    notify(`${verdict} after ${duration(durationMs)}${words ? `: ${words}` : ""}`, settings, this.terminal);
    playSound(settings.sound, this.terminal.env);
  }

  private showTab(): void {
    const [first] = this.waiting.values();
    const blocked: TabState | undefined = first && {
      state: "blocked",
      kind: first.interaction.kind === "permission" ? "permission" : "question",
      message: questionText(first.interaction),
    };
    const state = blocked ?? (this.working ? { state: "working" } : this.ending);
    this.tab.show(state, this.status, { mode: this.settings.tabStatus, animations: this.animations });
  }
}

function questionText(interaction: Interaction): string {
  return interaction.kind === "permission"
    ? `${interaction.question} ${interaction.name}(${interaction.label})`
    : interaction.title;
}
