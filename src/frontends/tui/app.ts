import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import type { TerminalSettings } from "../../protocol/requests/terminal.ts";
import type { Canvas } from "../../view/canvas.ts";
import { SPINNER_MS } from "../../view/format.ts";
import { WorkerHighlighter } from "../../view/highlight/highlighter.ts";
import type { Background, Theme } from "../../view/theme/keys.ts";
import { resolveTheme } from "../../view/theme/resolve.ts";
import type { AgentView } from "./agent-view.ts";
import type { Connection } from "./connection.ts";
import { Controls } from "./controls.ts";
import { Desktop } from "./desktop/desktop.ts";
import { dock } from "./dock.ts";
import { fullFrame, InlineFrame } from "./frame.ts";
import { followKeybindings } from "./keys/file.ts";
import { Keymap } from "./keys/keymap.ts";
import { Pacer } from "./pacer.ts";
import { keysView } from "./prompt/shortcuts.ts";
import { Clipboard } from "./terminal/clipboard.ts";
import { Screen } from "./terminal/screen.ts";
import type { Listener } from "./terminal/surface.ts";
import { Document } from "./transcript/document.ts";
import { copy } from "./transcript/pointer.ts";
import { FLASH_MS, type Ui } from "./ui.ts";

/** Inline mode reprints once the window has stopped changing size. */
const RESIZE_SETTLE_MS = 80;
const INLINE_MIN = { width: 20, height: 4 };

/** Joins a session to a screen: events and keys in, frames out. */
export class App implements Ui {
  readonly screen: Screen;
  readonly clipboard: Clipboard;
  readonly controls: Controls;
  keymap: Keymap = new Keymap();
  theme: Theme;

  private readonly ending = Promise.withResolvers<void>();
  private readonly pacer = new Pacer(() => this.draw());
  private readonly highlighter = new WorkerHighlighter(() => this.pacer.soon());
  private readonly desktop: Desktop;
  private readonly inlineFrame: InlineFrame;
  private background?: Background;
  private flashed = { text: "", until: 0 };
  private stopFollowingKeys?: () => void;
  private drawnSize = "";
  private replayAt?: number;
  private quitting = false;

  constructor(
    readonly session: Connection,
    public settings: TerminalSettings,
  ) {
    this.theme = resolveTheme(settings.theme, undefined);
    this.controls = new Controls(this, new Document(this, () => this.canvas));
    this.screen = new Screen(settings.inline, this.listener());
    this.inlineFrame = new InlineFrame(this.screen, this.controls);
    this.clipboard = new Clipboard(this.screen);
    this.desktop = new Desktop({
      write: (sequence) => this.screen.write(sequence),
      settings: settings.desktop,
      animations: settings.animations,
      status: session.status,
    });
  }

  get canvas(): Canvas {
    const { screen, theme, session, highlighter } = this;
    const { color } = theme;
    return { width: screen.width, color, root: session.status.root, highlighter: color ? highlighter : undefined };
  }

  /** Resolves when the session has closed, and rejects on a crash. */
  get ended(): Promise<void> {
    return this.ending.promise;
  }

  /** Resolves once the first frame is out. */
  async open(): Promise<void> {
    await this.screen.open();
    if (this.screen.inline) this.controls.scrollback.restart(this.screen.width);
    this.session.follow((event) => this.hear(event));
    this.controls.dialogs.sync();
    this.draw();
    await this.screen.shown();
    this.applySettings(this.settings);
    this.controls.prompt.history.load();
  }

  async close(): Promise<void> {
    this.stopFollowingKeys?.();
    this.desktop.close();
    this.session.viewed = undefined;
    // The prompt goes, and whatever was still changing stays in the scrollback.
    if (this.screen.inline) this.screen.draw({ lines: [] }, this.theme, this.controls.scrollback.take(true));
    this.highlighter.close();
    await this.screen.close();
    await this.clipboard.close();
  }

  crash(error: unknown): void {
    this.ending.reject(error);
  }

  /** Asked twice, it gives the terminal back without waiting for the session. */
  quit(): void {
    if (this.quitting) this.ending.resolve();
    this.quitting = true;
    this.controls.prompt.clear();
    this.flash("Leaving…");
    this.session.client.send("close").catch((error: unknown) => this.crash(error));
  }

  redraw(): void {
    this.pacer.now();
  }

  async shown(): Promise<void> {
    await Bun.sleep(0);
    await this.screen.shown();
  }

  repaint(): void {
    if (this.screen.inline) this.replayAt = 0;
    else this.attempt(this.screen.lend(async () => {}));
  }

  flash(text: string): void {
    this.flashed = { text, until: performance.now() + FLASH_MS };
    this.redraw();
  }

  view(agent?: AgentView): void {
    this.session.viewed?.close();
    this.session.viewed = agent;
    this.sent();
  }

  sent(): void {
    this.controls.viewport.jump();
    this.controls.pointer.clear();
    this.redraw();
  }

  attempt(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.session.report(error)).then(() => this.redraw());
  }

  private listener(): Listener {
    const { controls } = this;
    const input =
      <Value>(handle: (value: Value) => void) =>
      (value: Value): void => {
        handle(value);
        this.redraw();
      };
    return {
      key: input((key) => {
        this.flashed.until = 0;
        controls.key(key);
        controls.prompt.refresh();
      }),
      paste: input((text) => {
        controls.paste(text);
        controls.prompt.refresh();
      }),
      mouse: input((event) => controls.mouse(event, controls.viewport.height)),
      resize: () => this.resized(),
      focus: (focused) => {
        this.desktop.focus(focused);
        this.attempt(this.session.client.send("focus", { focused }));
      },
      background: input((background) => {
        this.background = background;
        this.theme = resolveTheme(this.settings.theme, background);
      }),
      hangUp: () => this.quit(),
      crash: (error) => this.crash(error),
    };
  }

  private hear(event: Event): void {
    const { controls } = this;
    this.desktop.apply(event);
    if (event.type === "closed") this.ending.resolve();
    else if (event.type === "draft" && event.inserted) controls.prompt.insertWord(event.text);
    else if (event.type === "draft") controls.prompt.restore([event.text]);
    else if (event.type === "dictation") controls.dictating.apply(event.dictation);
    else if (event.type === "clipboard") this.attempt(copy(this, event.text));
    else if (event.type === "list-keys")
      this.session.transcript.apply({ ...event, type: "view", view: keysView(this.keymap, this.screen.inline) });
    else if (event.type === "terminal-settings") this.applySettings(event.settings);
    else if (event.type === "interaction" || event.type === "interaction-end") controls.dialogs.sync();
    else if (event.type === "reset") {
      controls.search = undefined;
      this.view();
      if (this.screen.inline) controls.scrollback.restart(this.screen.width);
    }
    if (event.agent !== MAIN_AGENT && event.agent !== this.session.viewed?.agent.id) return;
    // Only streams are gathered.
    if (/^(text|reasoning|call-|prefill|activity|entry|step-start|status)/.test(event.type)) this.pacer.soon();
    else this.pacer.after(0);
  }

  private applySettings(settings: TerminalSettings): void {
    const sameFiles = this.stopFollowingKeys && Bun.deepEquals(settings.keybindingFiles, this.settings.keybindingFiles);
    this.settings = settings;
    this.theme = resolveTheme(settings.theme, this.background);
    this.attempt(this.controls.prompt.useVim(settings.vim));
    if (sameFiles) return;
    this.stopFollowingKeys?.();
    this.stopFollowingKeys = followKeybindings(settings.keybindingFiles, (bindings, problems) => {
      this.keymap = new Keymap(bindings);
      for (const problem of problems) this.session.transcript.notice("warning", problem);
      this.redraw();
    });
  }

  private resized(): void {
    const size = `${this.screen.width} ${this.screen.height}`;
    // Inline, a change of the live region's own height is reported too.
    if (size === this.drawnSize) return;
    if (this.screen.inline && this.drawnSize) this.replayAt = performance.now() + RESIZE_SETTLE_MS;
    this.drawnSize = size;
    this.controls.pointer.clear();
    this.redraw();
  }

  private draw(): void {
    const { screen, controls, canvas, replayAt } = this;
    const now = performance.now();
    // What is printed stays for good, so it waits for a window that can hold it.
    if (!screen.active || (screen.inline && (screen.width < INLINE_MIN.width || screen.height < INLINE_MIN.height)))
      return;
    if (replayAt !== undefined && now < replayAt) {
      this.pacer.after(replayAt - now);
      return;
    }
    // Inline, the main conversation's rows wait while an agent's are shown.
    const prints = screen.inline && !this.session.viewed;
    if (replayAt !== undefined && prints) {
      this.replayAt = undefined;
      this.inlineFrame.release();
      controls.scrollback.replay(screen.clear());
    }

    const flashMs = this.flashed.until - now;
    const below = dock(this, controls, canvas, flashMs > 0 ? this.flashed.text : undefined);
    const finished = prints ? controls.scrollback.take() : [];
    const { width, height } = screen;
    const frame = screen.inline
      ? this.inlineFrame.layOut(below, finished.length, !prints)
      : fullFrame(controls, below, canvas, height);
    screen.draw(frame, this.theme, finished);
    this.drawnSize = `${width} ${height}`;

    const tickMs = below.moving && this.settings.animations ? SPINNER_MS : 1000;
    const counting = this.session.status.agents.some(({ state }) => state === "running");
    if (below.moving || counting || controls.dialogs.deadline) this.pacer.after(tickMs - (Date.now() % tickMs) + 1);
    if (flashMs > 0) this.pacer.after(flashMs);
  }
}
