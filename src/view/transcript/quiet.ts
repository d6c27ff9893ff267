import type { Block, BlockBody, BlockOf, BlockState, Pack } from "./block.ts";
import { BlockList, STEPS } from "./list.ts";

interface Fold {
  block: BlockOf<"steps">;
  list: BlockList;
}

/** While `quiet` is set, a prompt's steps go into one block that shows nothing until it is expanded. */
export class QuietList extends BlockList {
  quiet = false;
  /** The text of a reply that called no tool: the answer, unless the model is asked again. */
  answer: BlockOf<"prose">[] = [];
  private fold?: Fold;
  private readonly folds = new WeakMap<Block, Fold>();

  /** Where the latest steps are. */
  get steps(): readonly Block[] {
    return this.fold?.list.blocks ?? this.blocks;
  }

  override add<Body extends BlockBody>(body: Body, settled = true): Body & BlockState {
    if (!this.quiet || (body.kind !== "prose" && !STEPS.includes(body.kind))) {
      // A notice may be the news that the answer is sent back.
      if (body.kind !== "notice") this.showAnswer();
      if (body.kind === "user") this.fold = undefined;
      return super.add(body, settled);
    }
    this.closeGroup();
    if (!this.fold) {
      const list = new BlockList();
      this.fold = { list, block: super.add({ kind: "steps", blocks: list.blocks }) };
    }
    const block = this.fold.list.add(body, settled);
    this.folds.set(block, this.fold);
    this.touch(this.fold);
    return block;
  }

  override change(block: Block, settled = block.settled): void {
    super.change(block, settled);
    const fold = this.folds.get(block);
    if (fold) this.touch(fold);
  }

  override remove(block: Block): void {
    const fold = this.folds.get(block);
    if (fold) {
      fold.list.remove(block);
      this.touch(fold);
    } else super.remove(block);
  }

  override packOld(pack: Pack): void {
    super.packOld(pack);
    this.fold?.list.packOld(pack);
  }

  /** Takes the answer out of the fold. */
  showAnswer(): void {
    for (const block of this.answer.splice(0)) {
      if (!this.folds.has(block)) continue;
      this.remove(block);
      super.add({ kind: "prose", text: block.text });
    }
  }

  private touch({ block, list }: Fold): void {
    block.expandable = list.blocks.length > 0;
    super.change(block);
  }
}
