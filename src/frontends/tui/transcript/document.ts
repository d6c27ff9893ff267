import { VERSION } from "../../../platform/version.ts";
import { agentHeader } from "../../../view/background.ts";
import type { Canvas } from "../../../view/canvas.ts";
import { headerLines } from "../../../view/chrome.ts";
import type { Line } from "../../../view/line.ts";
import type { Block } from "../../../view/transcript/block.ts";
import { forgetLayout, layoutBlock } from "../../../view/transcript/render.ts";
import type { Ui } from "../ui.ts";

/** The header comes before the first block. */
export const HEADER = -1;

/** How many blocks on each side of the view keep their rows. */
const KEPT_BLOCKS = 200;

export interface Place {
  /** A block's index in the transcript. */
  block: number;
  row: number;
}

export interface PlacedLine extends Place {
  line: Line;
}

export function comparePlaces(a: Place, b: Place): number {
  return a.block - b.block || a.row - b.row;
}

/** The transcript as rows. A block is laid out only when something walks over it. */
export class Document {
  private allExpanded = false;
  /** Ids of the blocks that differ from the rest. */
  private readonly toggled = new Set<number>();
  private readonly laidOut = new Set<number>();

  constructor(
    private readonly ui: Ui,
    private readonly canvas: () => Canvas,
  ) {}

  get blocks(): readonly Block[] {
    return this.ui.session.shown.blocks;
  }

  get start(): Place {
    return { block: HEADER, row: 0 };
  }

  get end(): Place {
    return { block: this.blocks.length, row: 0 };
  }

  isExpanded(index: number): boolean {
    return this.allExpanded !== this.toggled.has(this.blocks[index]?.id ?? Number.NaN);
  }

  toggle(index: number): void {
    const block = this.blocks[index];
    if (block && !this.toggled.delete(block.id)) this.toggled.add(block.id);
  }

  toggleAll(): boolean {
    this.toggled.clear();
    this.allExpanded = !this.allExpanded;
    return this.allExpanded;
  }

  /** The first `final` lines will not change any more. */
  layout(index: number, expanded: boolean = this.isExpanded(index)): { lines: Line[]; final: number } {
    const canvas = this.canvas();
    const block = this.blocks[index];
    if (block) {
      this.laidOut.add(index);
      return layoutBlock(block, { ...canvas, expanded, now: Date.now(), animations: this.ui.settings.animations });
    }
    const lines = index === HEADER ? this.header(canvas.width) : [];
    return { lines, final: this.blocks.length > 0 ? lines.length : 0 };
  }

  private header(width: number): Line[] {
    const { status, viewed } = this.ui.session;
    return viewed ? [agentHeader(viewed.agent, width)] : headerLines(status, VERSION, width);
  }

  /** Keeps memory flat however far the user scrolls. */
  forgetFarFrom(index: number): void {
    if (this.laidOut.size <= 3 * KEPT_BLOCKS) return;
    for (const other of this.laidOut) {
      if (Math.abs(other - index) <= KEPT_BLOCKS) continue;
      const block = this.blocks[other];
      if (block) forgetLayout(block);
      this.laidOut.delete(other);
    }
  }

  /** The rows from a place on. */
  *after(from: Place): Generator<PlacedLine> {
    for (let block = from.block; block < this.blocks.length; block++) {
      const { lines } = this.layout(block);
      for (let row = block === from.block ? from.row : 0; row < lines.length; row++) {
        yield { block, row, line: lines[row] as Line };
      }
    }
  }

  /** The rows above a place, nearest first. */
  *before(from: Place): Generator<PlacedLine> {
    for (let block = from.block; block >= HEADER; block--) {
      const { lines } = this.layout(block);
      for (let row = Math.min(block === from.block ? from.row : lines.length, lines.length) - 1; row >= 0; row--) {
        yield { block, row, line: lines[row] as Line };
      }
    }
  }
}
