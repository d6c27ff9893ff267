import { Dialogs } from "./dialogs/dialogs.ts";
import { editable } from "./editing/field.ts";
import type { Actions } from "./keys/defaults.ts";
import { dispatch } from "./keys/dispatch.ts";
import type { Focus } from "./keys/focus.ts";
import type { Key } from "./keys/key.ts";
import { Dictating } from "./prompt/dictating.ts";
import { HistorySearch } from "./prompt/history-search.ts";
import { Prompt } from "./prompt/prompt.ts";
import type { Mouse } from "./terminal/surface.ts";
import type { Document } from "./transcript/document.ts";
import { Pointer } from "./transcript/pointer.ts";
import { Scrollback } from "./transcript/scrollback.ts";
import { TranscriptSearch } from "./transcript/search.ts";
import { Viewport } from "./transcript/viewport.ts";
import { FLASH_MS, type Ui } from "./ui.ts";
import { WorkList } from "./work-list.ts";

const DOUBLE_ESCAPE_MS = 800;
const WHEEL_ROWS = 3;

/** The parts of the screen that take input, and which of them gets each key. */
export class Controls {
  readonly prompt: Prompt;
  readonly dictating: Dictating;
  readonly dialogs: Dialogs;
  readonly work: WorkList;
  readonly viewport: Viewport;
  readonly scrollback: Scrollback;
  readonly pointer: Pointer;
  /** A search that has taken the prompt's place. */
  search?: HistorySearch | TranscriptSearch;
  showsHelp = false;
  showsAllTodos = false;
  /** What the last key did, where a second press of it means more. */
  private armed?: { what: "rewind" | "quit" | "stopped"; at: number };
  private wasArmed: typeof this.armed;

  private readonly actions: Actions = {
    "app:interrupt": () => this.interrupt(),
    "app:exit": (key) => this.exit(key),
    "app:suspend": () => this.ui.attempt(import("./terminal/programs.ts").then((it) => it.suspend(this.ui.screen))),
    "app:redraw": () => this.ui.repaint(),
    "chat:clearScreen": () => this.ui.repaint(),
    "app:toggleTodos": () => this.toggleTodos(),
    "app:toggleTranscript": () => this.expand(),
    "app:toggleMouse": () => this.toggleMouse(),
    "chat:cancel": () => this.escape(),
    "chat:cycleMode": () => this.ui.attempt(this.ui.session.client.send("cycleMode")),
    "chat:modelPicker": () => this.prompt.command("/model"),
    "chat:thinkingToggle": () => this.prompt.command(`/think ${this.ui.session.status.think ? "off" : "on"}`),
    "chat:killAgents": () => this.work.stopAll(),
    "chat:dictate": () => this.dictating.toggle(),
    "chat:help": () => this.toggleHelp(),
    "task:background": () => this.background(),
    "history:next": () => this.prompt.empty && this.work.select(0),
    "history:search": () => this.openSearch(new HistorySearch(this.prompt, this.closeSearch)),
    "transcript:search": () =>
      !this.ui.screen.inline &&
      this.openSearch(new TranscriptSearch(this.document, this.viewport, this.closeSearch, () => this.ui.redraw())),
    "selection:copy": () => this.pointer.copySelection(),
    "selection:clear": () => this.pointer.clear(),
    "scroll:lineUp": () => this.viewport.scroll(-1),
    "scroll:lineDown": () => this.viewport.scroll(1),
    "scroll:halfPageUp": () => this.viewport.page(-0.5),
    "scroll:halfPageDown": () => this.viewport.page(0.5),
    "scroll:pageUp": () => this.viewport.page(-1),
    "scroll:pageDown": () => this.viewport.page(1),
    "scroll:top": () => this.viewport.jump(this.document.start),
    "scroll:bottom": () => this.viewport.jump(),
  };

  constructor(
    private readonly ui: Ui,
    private readonly document: Document,
  ) {
    this.prompt = new Prompt(ui);
    this.dictating = new Dictating(ui, this.prompt);
    this.dialogs = new Dialogs(ui, this.prompt);
    this.work = new WorkList(ui, this.prompt);
    this.viewport = new Viewport(document);
    this.scrollback = new Scrollback(document);
    this.pointer = new Pointer(ui, document, this.viewport);
  }

  key(key: Key): void {
    const { prompt, ui } = this;
    [this.wasArmed, this.armed] = [this.armed, undefined];
    // Closing the microphone comes before all else that esc can mean.
    if (this.dictating.press(key, !this.search && !this.dialogs.inFront)) return;
    // Someone who is only attached to a run leaves it as it is: nothing is stopped or denied.
    if (key.stroke === "ctrl+c" && ui.session.client.remote && !this.search) {
      if (prompt.empty) ui.quit();
      else prompt.clear();
      return;
    }
    if (this.showsHelp) {
      this.showsHelp = false;
      if (key.stroke === "escape" || key.stroke === "?") return;
    }
    const focus = this.focus(key);
    if (key.stroke === "ctrl+c" && focus === this.dialogs.dialog) this.arm("stopped", "ctrl+c again quits");
    const outcome = dispatch(key, focus, ui.keymap, {
      contexts: ui.screen.inline ? ["Task", "Global"] : ["Task", "Scroll", "Global"],
      actions: this.actions,
      command: (text) => prompt.command(text),
    });
    if (outcome === "chord") ui.flash(`${key.stroke} …`);
    // Typing that a list has no use for begins a draft.
    if (outcome === "unused" && focus !== prompt && key.text.trim()) prompt.press(key);
    if (key.text) this.pointer.clear();
  }

  paste(pasted: string): void {
    const text = editable(pasted);
    [this.armed, this.showsHelp] = [undefined, false];
    if (!this.focus().paste(text)) this.prompt.paste(text);
  }

  /** `dockRow` is the first row below the transcript. */
  mouse(event: Mouse, dockRow: number): void {
    const direction = event.scroll?.direction;
    if (direction === "up" || direction === "down") {
      const scrolled = (event.y >= dockRow && this.dialogs.dialog) || this.viewport;
      scrolled.scroll?.(direction === "up" ? -WHEEL_ROWS : WHEEL_ROWS);
    } else {
      if (event.type === "down" && event.button === 0) this.work.click(event.y);
      this.pointer.handle(event);
    }
  }

  private focus(key?: Key): Focus {
    const { dialogs, search, work } = this;
    if (search) dialogs.hold();
    if (search) return search;
    // A refusal needs no pause, and a stop must never wait.
    const refuses = dialogs.inFront && (key?.stroke === "escape" || key?.stroke === "ctrl+c");
    if ((dialogs.takesKey() || refuses) && dialogs.dialog) return dialogs.dialog;
    return work.index >= 0 ? work : this.prompt;
  }

  private readonly closeSearch = (): void => {
    this.search = undefined;
  };

  private openSearch(search: HistorySearch | TranscriptSearch): void {
    this.search = search;
  }

  private arm(what: "rewind" | "quit" | "stopped", hint: string): void {
    this.armed = { what, at: performance.now() };
    this.ui.flash(hint);
  }

  private repeats(what: "rewind" | "quit" | "stopped", withinMs: number): boolean {
    return this.wasArmed?.what === what && performance.now() - this.wasArmed.at < withinMs;
  }

  private escape(): void {
    const { prompt, viewport } = this;
    if (this.ui.session.viewed) this.ui.view();
    else if (this.ui.session.status.busy) this.ui.attempt(prompt.takeBack("interrupt"));
    else if (this.pointer.selection) this.pointer.clear();
    else if (!viewport.following) viewport.jump();
    else if (!this.repeats("rewind", DOUBLE_ESCAPE_MS)) this.escapeOnce();
    else if (prompt.empty) prompt.command("/rewind");
    else prompt.clear();
  }

  private escapeOnce(): void {
    // An idle session may still have something to stop, such as a command beside the turn.
    this.ui.attempt(this.prompt.takeBack("interrupt"));
    this.arm("rewind", this.prompt.empty ? "esc again to rewind" : "esc again to clear");
  }

  private interrupt(): void {
    const { prompt } = this;
    const { busy } = this.ui.session.status;
    if (this.repeats("stopped", FLASH_MS)) this.ui.quit();
    else if (!prompt.empty) {
      prompt.clear();
      this.arm("quit", `↑ brings it back · ctrl+c again ${busy ? "stops" : "quits"}`);
    } else if (busy) {
      this.ui.attempt(prompt.takeBack("interrupt"));
      this.arm("stopped", "ctrl+c again quits");
    } else if (this.repeats("quit", FLASH_MS)) this.ui.quit();
    else this.arm("quit", "ctrl+c again quits");
  }

  /** With text to edit, ctrl+d deletes. */
  private exit({ stroke }: Key): boolean {
    if (stroke === "ctrl+d" && (!this.prompt.empty || this.search)) return false;
    const { status, client } = this.ui.session;
    const unfinished = !client.remote && (status.busy || this.dialogs.dialog);
    if (unfinished && !this.repeats("quit", FLASH_MS)) this.arm("quit", `${stroke} again quits`);
    else this.ui.quit();
    return true;
  }

  /** When nothing runs, ctrl+b moves the caret. */
  private background(): boolean {
    const { status, client } = this.ui.session;
    if (status.busy) this.ui.attempt(client.send("backgroundCommands"));
    return status.busy;
  }

  private expand(): void {
    if (!this.ui.screen.inline) {
      this.pointer.clear();
      this.viewport.holdBlock();
      this.ui.flash(this.document.toggleAll() ? "Showing everything" : "Folded again");
    } else if (!this.scrollback.printLastExpanded()) {
      this.ui.flash("Nothing is folded");
    }
  }

  private toggleHelp(): boolean {
    this.showsHelp = this.prompt.empty && !this.dialogs.dialog;
    return this.showsHelp;
  }

  private toggleTodos(): void {
    this.showsAllTodos = !this.showsAllTodos;
    if (this.ui.session.status.todos.length === 0) this.ui.flash("There is no to-do list");
  }

  private toggleMouse(): void {
    const { inline, renderer } = this.ui.screen;
    if (inline) return;
    renderer.useMouse = !renderer.useMouse;
    this.ui.flash(renderer.useMouse ? "Chanto has the mouse again" : "The terminal has the mouse");
  }
}
