import type { CliRenderer } from "@opentui/core";
import type { Line } from "../../../view/line.ts";
import type { Theme } from "../../../view/theme/keys.ts";
import type { Panel } from "../panel.ts";
import { type Listener, Surface } from "./surface.ts";

const SET_TITLE = "\x1b]0;";

/** The terminal: rows of styled text out, keys and clicks in. */
export class Screen {
  private surface: Surface;
  private state: "away" | "active" | "closed" = "away";
  /** Sequences that wait for the terminal to be ours. */
  private unwritten = "";
  private title = "";
  /** Inline: the visible rows above the live ones. Some were printed here, and the others by someone else. */
  private above = { own: 0, foreign: 0 };

  constructor(
    readonly inline: boolean,
    private readonly listener: Listener,
  ) {
    this.surface = new Surface(inline, !inline, listener);
  }

  get renderer(): CliRenderer {
    return this.surface.renderer;
  }

  get width(): number {
    return this.renderer.terminalWidth;
  }

  get height(): number {
    return this.renderer.terminalHeight;
  }

  /** The most that a frame may have. Inline, the terminal needs two of its own to scroll finished output through. */
  get rows(): number {
    return this.inline ? Math.max(1, this.height - 2) : this.height;
  }

  /** Inline: the screen row where the frame starts. */
  get rowsAbove(): number {
    return this.surface.top;
  }

  get active(): boolean {
    return this.state === "active" && !this.renderer.isDestroyed;
  }

  async open(): Promise<void> {
    this.above = { own: 0, foreign: await this.surface.open() };
    if (this.state === "closed") return;
    this.state = "active";
    if (this.unwritten) this.surface.write(this.unwritten);
    this.unwritten = "";
  }

  /** Shows a frame. Inline, `finished` goes into the terminal's scrollback above it. */
  draw(frame: Panel, theme: Theme, finished: readonly Line[] = []): void {
    if (!this.active) return;
    this.surface.draw(frame, theme, finished);
    const room = this.height - frame.lines.length;
    const own = Math.min(this.above.own + finished.length, room);
    this.above = { own, foreign: Math.min(this.above.foreign, room - own) };
  }

  /** Resolves once what was drawn has reached the terminal. */
  shown(): Promise<void> {
    return this.renderer.idle();
  }

  /** Inline: clears the visible screen, and returns how many printed rows went with it. */
  clear(): number {
    const { own, foreign } = this.above;
    // What others printed cannot be printed again, so it is scrolled into the scrollback.
    const keep = `\x1b[${this.height}H${"\n".repeat(foreign)}`;
    // Erased in two parts, or some terminals would save a copy of the old screen, prompt and all.
    this.write(`${keep}\x1b[2H\x1b[J\x1b[H\x1b[2K`);
    this.renderer.resetSplitFooterForReplay();
    this.above = { own: 0, foreign: 0 };
    return own;
  }

  /** Sends an escape sequence between two frames. */
  write(sequence: string): void {
    if (sequence.includes(SET_TITLE)) this.title = sequence.slice(sequence.indexOf(SET_TITLE));
    if (this.active) this.surface.write(sequence);
    else this.unwritten += sequence;
  }

  /**
   * Hands the terminal, as it was found, to something else. It is taken back from scratch,
   * since the window's size and the cursor's place may both have changed.
   */
  async lend(borrow: () => Promise<void>): Promise<void> {
    if (!this.active) return;
    const { useMouse } = this.renderer;
    this.state = "away";
    await this.surface.close();
    this.unwritten = this.title + this.unwritten;
    try {
      await borrow();
    } finally {
      if (this.state === "away") {
        // A stopped process is told of no resize.
        process.emit("SIGWINCH");
        this.surface = new Surface(this.inline, useMouse, this.listener);
        await this.open();
      }
    }
  }

  async close(): Promise<void> {
    this.state = "closed";
    await this.surface.close();
  }
}
