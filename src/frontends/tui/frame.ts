import type { Canvas } from "../../view/canvas.ts";
import { BLANK, type Line } from "../../view/line.ts";
import type { Controls } from "./controls.ts";
import { type Dock, fitDock } from "./dock.ts";
import { bottomOf, type Panel, selectedStyle, stack } from "./panel.ts";
import type { Screen } from "./terminal/screen.ts";
import { TranscriptSearch } from "./transcript/search.ts";

/** The transcript over a dock that is fixed to the bottom. A menu covers what is above the prompt, so nothing moves. */
export function fullFrame({ viewport, search, pointer }: Controls, dock: Dock, canvas: Canvas, height: number): Panel {
  const below = fitDock(dock, height);
  const room = height - below.lines.length;
  const style = selectedStyle(canvas);
  const lines = viewport.layOut(room).map((row): Line => {
    const line = search instanceof TranscriptSearch ? search.mark(row, style) : row.line;
    return pointer.selection?.mark({ ...row, line }, style) ?? line;
  });
  const frame = stack(lines, blank(room - lines.length), below);
  const inputRow = Math.max(0, height - dock.footer.length - dock.input.lines.length);
  const menu = dock.menu(inputRow).slice(0, inputRow);
  frame.lines.splice(inputRow - menu.length, menu.length, ...menu);
  return frame;
}

/** What may still change, or the end of an agent's transcript, over the dock. */
export class InlineFrame {
  /** The screen row where a list that opened upwards found the input. It stays there until output has filled the gap. */
  private heldRow?: number;

  constructor(
    private readonly screen: Screen,
    private readonly controls: Controls,
  ) {}

  /** After the screen was cleared, no row is where it was. */
  release(): void {
    this.heldRow = undefined;
  }

  /** `printing` is how many finished rows go above the frame. */
  layOut(dock: Dock, printing: number, ofAgent: boolean): Panel {
    const { height, rows, rowsAbove } = this.screen;
    const { input, footer } = dock;
    const plain = this.over(dock, ofAgent);
    const inputAt = plain.lines.length - footer.length - input.lines.length;
    const top = Math.min(rowsAbove + printing, height - plain.lines.length);
    const row = Math.max(top + inputAt, Math.min(this.heldRow ?? 0, height - footer.length - input.lines.length));
    const lower = height - row;
    const roomBelow = Math.min(lower, rows - inputAt) - input.lines.length;
    const roomAbove = inputAt >= 0 ? rows - lower : 0;
    const menu = dock.menu(Math.max(roomBelow, roomAbove));
    // A list takes the footer's place where the window has room under the prompt, or none over it.
    if (menu.length > 0 && (menu.length > roomAbove || (menu.length <= roomBelow && this.heldRow === undefined))) {
      this.release();
      return this.over({ ...dock, footer: menu.slice(0, rows - input.lines.length) }, ofAgent);
    }
    const gap = row - top - inputAt;
    this.heldRow = inputAt >= 0 && (gap > 0 || menu.length > 0) ? row : undefined;
    if (this.heldRow === undefined) return plain;

    // The frame reaches the window's last row, so that it can grow only upwards.
    const before = stack(blank(gap), plain, blank(lower - footer.length - input.lines.length));
    const frame = bottomOf(stack(blank(menu.length - gap - inputAt), before), rows);
    frame.lines.splice(frame.lines.length - lower - menu.length, menu.length, ...menu);
    return frame;
  }

  private over(dock: Dock, ofAgent: boolean): Panel {
    const { scrollback, viewport } = this.controls;
    const { rows } = this.screen;
    const below = fitDock(dock, rows);
    const room = Math.max(0, rows - below.lines.length);
    return stack(ofAgent ? viewport.layOut(room).map(({ line }) => line) : scrollback.live(room), below);
  }
}

function blank(rows: number): Line[] {
  return Array<Line>(Math.max(0, rows)).fill(BLANK);
}
