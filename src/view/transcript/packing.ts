import { isObject } from "../../protocol/json.ts";
import type { Block, BlockState, WholeBlock } from "./block.ts";

/** Neighbouring blocks, compressed together. */
type Page = Uint8Array;

/** Scrolling and searching walk over neighbours, so the last page stays open. */
let open: { page: Page; blocks: WholeBlock[] } | undefined;

/** Stands in an old block's place, at a small part of its size. */
export class PackedBlock implements BlockState {
  readonly kind = "packed";
  readonly id: number;
  version: number;
  settled = true;
  expandable: boolean;
  spaced: boolean;

  constructor(
    block: Block,
    private readonly page: Page,
    private readonly slot: number,
  ) {
    this.id = block.id;
    this.version = block.version;
    this.expandable = block.expandable;
    this.spaced = block.spaced;
  }

  unpack(): WholeBlock {
    const { page } = this;
    if (open?.page !== page) open = { page, blocks: JSON.parse(Bun.zstdDecompressSync(page).toString()) };
    return open.blocks[this.slot] as WholeBlock;
  }
}

/** Packs a stretch of blocks where they stand. It needs Bun, so a browser's transcript goes without. */
export function packBlocks(blocks: Block[], from: number, to: number): void {
  const chosen: { block: Block; index: number }[] = [];
  for (const [offset, block] of blocks.slice(from, to).entries()) {
    // A fold may still grow, and the next block is spaced by its last.
    if (block.kind === "steps") packBlocks(block.blocks as Block[], 0, -1);
    else if (block.settled && block.kind !== "packed" && block.kind !== "receipt")
      chosen.push({ block, index: from + offset });
  }
  if (chosen.length === 0) return;
  const json = JSON.stringify(
    chosen.map(({ block }) => block),
    withoutBulk,
  );
  // A copy, which has none of the room that the compressor set aside.
  const page = new Uint8Array(Bun.zstdCompressSync(json, { level: 1 }));
  for (const [slot, { block, index }] of chosen.entries()) blocks[index] = new PackedBlock(block, page, slot);
}

/** `data` is an image's bytes or a tool's result for programs, of which a terminal shows only a command's output. */
function withoutBulk(key: string, value: unknown): unknown {
  if (key !== "data") return value;
  return isObject(value) ? { stdout: value.stdout } : undefined;
}
