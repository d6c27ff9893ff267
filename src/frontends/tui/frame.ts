import type { Canvas } from "../../view/canvas.ts";
import { BLANK, type Line } from "../../view/line.ts";
import type { Controls } from "./controls.ts";
import { type Dock, fitDock } from "./dock.ts";
import { type Panel, selectedStyle, stack } from "./panel.ts";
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
  const frame = stack(lines, Array<Line>(room - lines.length).fill(BLANK), below);
  const inputRow = Math.max(0, height - dock.footer.length - dock.input.lines.length);
  const menu = dock.menu.slice(0, inputRow);
  frame.lines.splice(inputRow - menu.length, menu.length, ...menu);
  return frame;
}

/** What may still change, or the end of an agent's transcript, over the dock. A menu takes the footer's place. */
export function inlineFrame({ scrollback, viewport }: Controls, dock: Dock, height: number, ofAgent: boolean): Panel {
  // The terminal needs two rows of its own to scroll finished output through.
  const rows = Math.max(1, height - 2);
  const footer = dock.menu.length > 0 ? dock.menu.slice(0, rows - dock.input.lines.length) : dock.footer;
  const below = fitDock({ ...dock, footer }, rows);
  const room = Math.max(0, rows - below.lines.length);
  return stack(ofAgent ? viewport.layOut(room).map(({ line }) => line) : scrollback.live(room), below);
}
