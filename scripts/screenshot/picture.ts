import { join } from "node:path";
import type { IBufferCell } from "@xterm/headless";
import { Scratch } from "../../test/support/scratch.ts";
import type { Terminal } from "../../test/support/terminal.ts";

const CELL = { width: 9, height: 19 };
const PADDING = 18;
const LOOKS = { dark: { fg: "#dde1e6", bg: "#14171c" }, light: { fg: "#1f2328", bg: "#ffffff" } };
const ANSI = "000 c33 2a5 ca3 37d a5c 2aa ccc 777 f66 5d8 ed5 6af d8f 5dd fff".split(" ");

function cssColor(value: number, rgb: boolean): string {
  if (rgb) return `#${value.toString(16).padStart(6, "0")}`;
  if (value < 16) return `#${ANSI[value]}`;
  if (value >= 232) return `rgb(${Array(3).fill(8 + (value - 232) * 10)})`;
  const levels = [36, 6, 1].map((step) => Math.floor((value - 16) / step) % 6);
  return `rgb(${levels.map((level) => (level ? 55 + 40 * level : 0))})`;
}

function cellHtml(cell: IBufferCell, look: typeof LOOKS.dark, cursor: boolean): string {
  const colors = [
    cell.isFgDefault() ? look.fg : cssColor(cell.getFgColor(), cell.isFgRGB()),
    cell.isBgDefault() ? look.bg : cssColor(cell.getBgColor(), cell.isBgRGB()),
  ];
  const [fg, bg] = cell.isInverse() ? colors.reverse() : colors;
  const style = [
    `width:${cell.getWidth() * CELL.width}px;color:${fg};background:${bg}`,
    cell.isBold() && "font-weight:bold",
    cell.isItalic() && "font-style:italic",
    cell.isDim() && "opacity:.6",
    cell.isUnderline() && "text-decoration:underline",
    cursor && `box-shadow:inset 2px 0 ${look.fg}`,
  ];
  return `<span style="${style.filter(Boolean).join(";")}">${Bun.escapeHTML(cell.getChars())}</span>`;
}

/** Draws a terminal's cells as a PNG, with headless Chromium. */
export async function savePicture(terminal: Terminal, background: keyof typeof LOOKS, path: string): Promise<void> {
  const { cols, rows, buffer } = terminal.emulator;
  const look = LOOKS[background];
  const lines = Array.from({ length: rows }, (_, row) => {
    const cells = Array.from({ length: cols }, (_cell, column) => {
      const cell = buffer.active.getLine(buffer.active.baseY + row)?.getCell(column);
      return cell ? cellHtml(cell, look, Bun.deepEquals(terminal.cursor, { column, row })) : "";
    });
    return `<div>${cells.join("")}</div>`;
  });
  await using scratch = new Scratch();
  const page = join(scratch.root, "screen.html");
  await Bun.write(
    page,
    `<!doctype html><meta charset="utf-8"><style>
      body { margin: ${PADDING}px; background: ${look.bg}; font: 15px/${CELL.height}px "DejaVu Sans Mono", monospace }
      div { display: flex; height: ${CELL.height}px } span { flex: none; white-space: pre }
    </style>${lines.join("")}`,
  );
  const size = `--window-size=${cols * CELL.width + 2 * PADDING},${rows * CELL.height + 2 * PADDING}`;
  const flags = ["--headless", "--no-sandbox", "--hide-scrollbars", "--force-device-scale-factor=2", size];
  const browser = Bun.spawn(["chromium", ...flags, `--screenshot=${path}`, Bun.pathToFileURL(page).href], {
    env: scratch.env,
    stdout: "ignore",
  });
  if ((await browser.exited) !== 0) throw new Error("Chromium could not draw the screen.");
}
