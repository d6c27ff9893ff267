import type { Block, BlockBody, BlockOf, BlockState, CallState, Pack } from "./block.ts";

/** Kinds that stack with no blank row between them. */
export const STEPS: readonly Block["kind"][] = ["call", "reads", "changes", "thinking"];
const MOST_READS_IN_A_ROW = 12;
/** A prompt is folded past this many rows. */
export const PROMPT_ROWS = 12;

/** Shared by all lists, so that the blocks of a replaced transcript are never taken for the new one's. */
let lastId = 0;

/** How many turns that nobody typed, such as a loop's, stay on show. */
const KEPT_AUTOMATIC_TURNS = 100;
/** Has no rows. It holds a forgotten block's place, since screens know blocks by their index. */
const GAP: Block = { kind: "steps", blocks: [], id: 0, version: 0, settled: true, expandable: false, spaced: false };
const FORGOTTEN = { message: "Earlier automatic turns are not shown.", fix: "/export has them all." };

/** The latest blocks stay as they are. Older ones are packed, a page at a time. */
const UNPACKED_BLOCKS = 200;
const PAGE_BLOCKS = 100;

/** A transcript's blocks, with their ids, versions and spacing. */
export class BlockList {
  readonly blocks: Block[] = [];
  version = 0;
  /** The row that the next read joins. */
  private group?: BlockOf<"reads">;
  private readonly automaticTurns: { from: number; to: number }[] = [];
  private forgottenTo = -1;
  private packedTo = 0;

  add<Body extends BlockBody>(body: Body, settled = true): Body & BlockState {
    this.closeGroup();
    const block = { ...body, id: ++lastId, version: 0, settled, expandable: isExpandable(body), spaced: false };
    block.spaced = isSpaced(this.blocks.at(-1), body);
    this.blocks.push(block);
    this.version++;
    return block;
  }

  addRead(call: CallState): BlockOf<"reads"> {
    if (this.group && this.group.calls.length < MOST_READS_IN_A_ROW) {
      this.group.calls.push(call);
      this.change(this.group);
    } else {
      this.group = this.add({ kind: "reads", calls: [call] }, false);
    }
    return this.group;
  }

  /** One of the block's calls has its result. */
  finishCall(block: Block): void {
    this.change(block, block.kind !== "reads" || (block !== this.group && block.calls.every(({ result }) => result)));
  }

  closeGroup(): void {
    const { group } = this;
    this.group = undefined;
    if (group) this.finishCall(group);
  }

  change(block: Block, settled = block.settled): void {
    block.settled = settled;
    block.version++;
    this.version++;
  }

  /** The blocks from an index on were an automatic turn's. The oldest such turn goes, so that memory stays flat. */
  endAutomaticTurn(start: number): void {
    if (start >= this.blocks.length) return;
    this.automaticTurns.push({ from: start, to: this.blocks.length });
    const oldest = this.automaticTurns.length > KEPT_AUTOMATIC_TURNS && this.automaticTurns.shift();
    if (!oldest) return;
    const { from, to } = oldest;
    const { id } = this.blocks[from] ?? GAP;
    this.blocks.fill(GAP, from, to);
    if (from !== this.forgottenTo)
      this.blocks[from] = { ...GAP, id, kind: "notice", level: "info", problem: FORGOTTEN, spaced: true };
    this.forgottenTo = to;
    this.version++;
  }

  /** Packs one page at most, so that a long resumed conversation is never waited for. */
  packOld(pack: Pack): void {
    const to = this.packedTo + PAGE_BLOCKS;
    if (to > this.blocks.length - UNPACKED_BLOCKS) return;
    pack(this.blocks, this.packedTo, to);
    this.packedTo = to;
  }

  remove(block: Block): void {
    const index = this.blocks.lastIndexOf(block);
    this.blocks.splice(index, 1);
    this.version++;
    const next = this.blocks[index];
    if (next) this.change(Object.assign(next, { spaced: isSpaced(this.blocks[index - 1], next) }));
  }
}

function isSpaced(previous: BlockBody | undefined, body: BlockBody): boolean {
  if (!previous) return true;
  // A `!command`'s output arrives as a run of text views.
  const texts = [previous, body].every((one) => one.kind === "view" && one.view.kind === "text");
  return !texts && !(STEPS.includes(previous.kind) && STEPS.includes(body.kind));
}

function isExpandable(body: BlockBody): boolean {
  if (body.kind === "notice" || body.kind === "retry") return !!body.problem.detail;
  if (body.kind === "user") return body.text.length > 40 * PROMPT_ROWS || body.text.split("\n").length > PROMPT_ROWS;
  return STEPS.includes(body.kind) || body.kind === "compaction";
}
