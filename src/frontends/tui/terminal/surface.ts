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

export interface Listener {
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
const ESCAPE: Key = { stroke: "escape", text: "" };

function textIn(context: RenderContext, width: number | "100%", height: number | "100%"): TextRenderable {
  const fg = RGBA.defaultForeground();
  return new TextRenderable(context, { width, height, fg, wrapMode: "none", selectable: false });
}

/** One spell of OpenTUI holding the terminal. It writes only the cells that changed. */
export class Surface {
  readonly renderer: CliRenderer;
  private readonly output = new NativeSession(process.stdout);
  private readonly text: TextRenderable;
  private closing = false;

  constructor(
    private readonly inline: boolean,
    mouse: boolean,
    listener: Listener,
  ) {
    const { stdin, stdout } = process;
    // Started on the last row, OpenTUI would print over the line above. This makes room below.
    if (inline) stdout.write("\n\n\x1b[2A");
    this.renderer = new CliRenderer(stdin, stdout, stdout.columns || 80, stdout.rows || 24, {
      nativeSession: this.output,
      ...(inline && { screenMode: "split-footer", externalOutputMode: "capture-stdout", footerHeight: 1 }),
      useMouse: mouse,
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
    this.listen(listener);
  }

  /** Resolves to the number of rows above the cursor that were in use. */
  async open(): Promise<number> {
    const { renderer } = this;
    await renderer.setupTerminal();
    if (!this.inline) return 0;
    // The first frame waits for the terminal to say where the cursor is. Until then, a taller one finds no room.
    await new Promise((resolve) => {
      renderer.once(CliRenderEvents.FRAME, resolve).once(CliRenderEvents.DESTROY, resolve).requestRender();
    });
    return renderer.isDestroyed ? 0 : Math.max(0, renderer.getCursorState().y - 1);
  }

  draw({ lines, cursor }: Panel, theme: Theme, finished: readonly Line[]): void {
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

  /** Inline: the screen row where the last frame started. OpenTUI has no public call for it. */
  get top(): number {
    return Reflect.get(this.renderer, "renderOffset");
  }

  /** Sends an escape sequence between two frames. */
  write(sequence: string): void {
    if (this.output.open) this.output.write(Buffer.from(sequence));
  }

  /** Puts the terminal back. Inline, what was printed stays and the live rows go. */
  async close(): Promise<void> {
    const { renderer } = this;
    this.closing = true;
    if (this.inline && !renderer.isDestroyed) {
      renderer.footerHeight = 1;
      this.text.content = "";
      // A terminal that has stopped reading must not hold up the exit.
      await Promise.race([renderer.idle(), Bun.sleep(LAST_FRAME_MS)]);
    }
    renderer.destroy();
    // It rejects when the terminal has gone, and then there is nothing to put back.
    await renderer.closed.catch(() => {});
  }

  private listen(listener: Listener): void {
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
      // Two escapes in one read parse as alt+escape.
      guarded((key) => (key.sequence === "\x1b\x1b" ? [ESCAPE, ESCAPE] : [toKey(key)]).forEach(listener.key)),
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
    renderer.on(CliRenderEvents.DESTROY, () => this.closing || listener.hangUp());
    // OpenTUI paints the cursor white whenever it repaints, and has no way to leave it the user's own colour.
    renderer.on(CliRenderEvents.FRAME, () => this.write(RESET_CURSOR_COLOR));
  }
}
