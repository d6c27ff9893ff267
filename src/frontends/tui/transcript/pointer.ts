import { plural } from "../../../platform/text.ts";
import { sliceSpans } from "../../../view/line.ts";
import { clamp } from "../panel.ts";
import type { Mouse } from "../terminal/surface.ts";
import type { Ui } from "../ui.ts";
import type { Document } from "./document.ts";
import { Selection, type Spot, spotAt } from "./selection.ts";
import type { Viewport } from "./viewport.ts";

const DOUBLE_CLICK_MS = 400;

/** The mouse on the transcript: a drag selects, a click opens a link or unfolds a block, a double click takes a word. */
export class Pointer {
  selection?: Selection;
  private pressed?: Spot;
  private lastClick = { x: -1, y: -1, at: 0 };

  constructor(
    private readonly ui: Ui,
    private readonly document: Document,
    private readonly viewport: Viewport,
  ) {}

  handle({ type, button, x, y }: Mouse): void {
    const { viewport, pressed } = this;
    if (button !== 0) return;
    if (type === "down") {
      const row = viewport.rows[y];
      [this.selection, this.pressed] = [undefined, row && spotAt(row, x)];
    } else if (type === "drag" && pressed) {
      viewport.hold();
      if (y === 0 || y >= viewport.height) viewport.scroll(y === 0 ? -1 : 1);
      const rows = viewport.layOut(viewport.height);
      const row = rows[clamp(y, 0, rows.length - 1)];
      if (row) this.selection = new Selection(pressed, spotAt(row, x));
    } else if (type === "up" && pressed) {
      this.pressed = undefined;
      if (!this.selection) this.click(pressed, x, y);
      if (this.selection && this.ui.settings.copyOnSelect) this.copySelection();
    }
  }

  clear(): void {
    this.selection = undefined;
  }

  copySelection(): void {
    const text = this.selection?.text(this.document);
    if (text) this.ui.attempt(copy(this.ui, text));
  }

  private click(spot: Spot, x: number, y: number): void {
    const row = this.viewport.rows[y];
    if (!row) return;
    const { lastClick } = this;
    this.lastClick = { x, y, at: performance.now() };
    const link = sliceSpans(row.line.spans, spot.from, spot.to)[0]?.link;
    if (link) {
      this.ui.attempt(import("../../../platform/browser.ts").then(({ openLink }) => openLink(link)));
    } else if (this.document.blocks[spot.block]?.expandable) {
      this.viewport.hold();
      this.document.toggle(spot.block);
      // Folding from deep inside a block would leave the view on whatever comes after it.
      if (this.viewport.rows[0]?.block === spot.block) this.viewport.holdBlock();
    } else if (x === lastClick.x && y === lastClick.y && this.lastClick.at - lastClick.at < DOUBLE_CLICK_MS) {
      const word = spotAt(row, x, true);
      this.selection = new Selection(word, word);
    }
  }
}

export async function copy(ui: Ui, text: string): Promise<void> {
  const lines = text.split("\n").length;
  const what = lines > 1 ? plural(lines, "line") : plural([...text].length, "character");
  ui.flash((await ui.clipboard.copy(text)) ? `Copied ${what}` : "No clipboard could be reached");
}
