import {
  CliRenderEvents,
  CliRenderer,
  decodePasteBytes,
  type MouseEvent,
  NativeSession,
  type RenderContext,
  RGBA,
  TextRenderable,
} from "@opentui/core";
import type { Line } from "../../../view/line.ts";
import type { Background, Theme } from "../../../view/theme/keys.ts";
import { type Key, toKey } from "../keys/key.ts";
import type { Panel } from "../panel.ts";
import { styled } from "./styled.ts";

export type Mouse = Pick<MouseEvent, "type" | "button" | "x" | "y" | "scroll">;

export interface ScreenListener {
  key(key: Key): void;
  paste(text: string): void;
  mouse(event: Mouse): void;
  resize(): void;
  focus(focused: boolean): void;
  background(background: Background): void;
  /** The terminal has gone. */
  hangUp(): void;
  crash(error: unknown): void;
}

/** OpenTUI refuses a snapshot that is larger than its output queue. */
const ROWS_PER_PRINT = 50;

const LAST_FRAME_MS = 300;
const RESET_CURSOR_COLOR = "\x1b]112\x07";

function textIn(context: RenderContext, width: number | "100%", height: number | "100%"): TextRenderable {
  return new TextRenderable(context, {
    width,
    height,
    wrapMode: "none",
    selectable: false,
    fg: RGBA.defaultForeground(),
  });
}

/** The terminal: rows of styled text out, keys and clicks in. OpenTUI writes only the cells that changed. */
export class Screen {
  readonly renderer: CliRenderer;
  private readonly output = new NativeSession(process.stdout);
  private readonly text: TextRenderable;
  private state: "away" | "active" | "closed" = "away";
  /** Sequences that wait for the terminal to be ours. */
  private unwritten = "";

  constructor(readonly inline: boolean) {
    const { stdin, stdout } = process;
    this.renderer = new CliRenderer(stdin, stdout, stdout.columns || 80, stdout.rows || 24, {
      nativeSession: this.output,
      ...(inline && { screenMode: "split-footer", externalOutputMode: "capture-stdout", footerHeight: 4 }),
      useMouse: !inline,
      enableMouseMovement: false,
      exitOnCtrlC: false,
      exitSignals: [],
      consoleMode: "disabled",
      openConsoleOnError: false,
      clearOnShutdown: !inline,
      debounceDelay: 16,
      // Frames are paced before they get here.
      maxFps: 1000,
    });
    this.text = textIn(this.renderer, "100%", "100%");
    this.renderer.root.add(this.text);
    // OpenTUI paints the cursor white whenever it repaints, and has no way to leave it the user's own colour.
    this.renderer.on(CliRenderEvents.FRAME, () => this.write(RESET_CURSOR_COLOR));
  }

  get width(): number {
    return this.renderer.terminalWidth;
  }

  get height(): number {
    return this.renderer.terminalHeight;
  }

  get active(): boolean {
    return this.state === "active";
  }

  async open(listener: ScreenListener): Promise<void> {
    const { renderer } = this;
    // OpenTUI logs what a handler throws and carries on, with whatever state that left.
    const guarded =
      <Value>(handle: (value: Value) => void) =>
      (value: Value): void => {
        try {
          handle(value);
        } catch (error) {
          listener.crash(error);
        }
      };
    renderer.keyInput.on(
      "keypress",
      guarded((key) => {
        // Two escapes in one read parse as alt+escape.
        const twice = key.sequence === "\x1b\x1b";
        if (twice) listener.key({ stroke: "escape", text: "" });
        listener.key(twice ? { stroke: "escape", text: "" } : toKey(key));
      }),
    );
    renderer.keyInput.on(
      "paste",
      guarded(({ bytes }) => listener.paste(decodePasteBytes(bytes))),
    );
    this.text.onMouse = guarded(listener.mouse);
    renderer.on(CliRenderEvents.RESIZE, listener.resize);
    renderer.on(CliRenderEvents.FOCUS, () => listener.focus(true));
    renderer.on(CliRenderEvents.BLUR, () => listener.focus(false));
    renderer.on(CliRenderEvents.THEME_MODE, listener.background);
    renderer.on(CliRenderEvents.RENDER_ERROR, ({ error }) => listener.crash(error));
    renderer.on(CliRenderEvents.DESTROY, () => {
      if (this.state !== "closed") listener.hangUp();
      this.state = "closed";
    });
    process.stdin.on("end", listener.hangUp).on("error", listener.hangUp);
    await renderer.setupTerminal();
    this.activate();
  }

  /** Shows a frame. Inline, `finished` goes into the terminal's scrollback above it. */
  draw({ lines, cursor }: Panel, theme: Theme, finished: readonly Line[] = []): void {
    if (!this.active) return;
    if (this.inline) this.renderer.footerHeight = Math.max(1, lines.length);
    for (let from = 0; from < finished.length; from += ROWS_PER_PRINT) {
      const rows = finished.slice(from, from + ROWS_PER_PRINT);
      this.renderer.writeToScrollback(({ renderContext, width }) => {
        const root = textIn(renderContext, width, rows.length);
        root.content = styled(rows, theme);
        return { root, width, height: rows.length, trailingNewline: false };
      });
    }
    this.text.content = styled(lines, theme);
    this.renderer.setCursorPosition((cursor?.column ?? 0) + 1, (cursor?.row ?? 0) + 1, cursor !== undefined);
  }

  /** Resolves once what was drawn has reached the terminal. */
  shown(): Promise<void> {
    return this.renderer.idle();
  }

  /** Inline: clears the visible screen, and leaves the scrollback alone. */
  clear(): void {
    if (this.active) this.renderer.resetSplitFooterForReplay();
  }

  /** Sends an escape sequence between two frames. */
  write(sequence: string): void {
    if (this.active && this.output.open) this.output.write(Buffer.from(sequence));
    else this.unwritten += sequence;
  }

  /** Hands the terminal, as it was found, to something else. Taking it back repaints every cell. */
  async lend(borrow: () => Promise<void>): Promise<void> {
    if (!this.active) return;
    this.state = "away";
    await this.renderer.suspend();
    try {
      await borrow();
    } finally {
      if (!this.renderer.isDestroyed) await this.renderer.resume();
      this.activate();
    }
  }

  /** Puts the terminal back. */
  async close(): Promise<void> {
    const unfinished = this.active && this.inline;
    this.state = "closed";
    // The last frame stays on the screen. A terminal that has stopped reading must not hold up the exit.
    if (unfinished) await Promise.race([this.shown(), Bun.sleep(LAST_FRAME_MS)]);
    this.renderer.destroy();
    // It rejects when the terminal has gone, and then there is nothing to put back.
    await this.renderer.closed.catch(() => {});
  }

  private activate(): void {
    if (this.state === "closed") return;
    this.state = "active";
    if (this.unwritten) this.write(this.unwritten);
    this.unwritten = "";
  }
}
