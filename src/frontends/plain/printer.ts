import { printable } from "../../platform/text.ts";
import type { Snapshot } from "../../protocol/client.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import { bareText } from "../../view/bare.ts";
import type { Line } from "../../view/line.ts";
import type { Block } from "../../view/transcript/block.ts";
import { packBlocks } from "../../view/transcript/packing.ts";
import { forgetLayout, layoutBlock, renderBlock } from "../../view/transcript/render.ts";
import { Transcript } from "../../view/transcript/transcript.ts";
import type { Style } from "./style.ts";

/** How much of a resumed conversation is printed again. */
const RECAP_BLOCKS = 20;

/** Prints each block of a transcript once. */
export class Printer {
  readonly transcript: Transcript;
  /** The blocks that are not all printed, with how many of their rows are. */
  private readonly open = new Map<Block, number>();
  private lastSeen = 0;
  private midLine = false;

  /** `write` is told which text is a notice. Without `style.editing`, it gets a reply piece by piece. */
  constructor(
    snapshot: Snapshot,
    private readonly style: Style,
    private readonly write: (text: string, isNotice: boolean) => void,
  ) {
    this.transcript = new Transcript(snapshot, { showThinking: style.settings.showThinking, pack: packBlocks });
    const { blocks } = this.transcript;
    for (const block of blocks.slice(-RECAP_BLOCKS)) this.print(block);
    this.lastSeen = blocks.at(-1)?.id ?? 0;
  }

  apply(event: Event): void {
    this.transcript.apply(event);
    if (event.type === "retry" && !this.style.editing)
      this.transcript.notice("warning", {
        message: event.failure.message,
        fix: `Trying again in ${Math.ceil(event.waitMs / 1000)} s.`,
      });
    if (this.style.editing) return;
    this.flush();
    if (event.type === "text" && event.agent === MAIN_AGENT) this.stream(event.text);
  }

  /** Prints what has become final, and returns the rows that may still change. */
  flush(): Line[] {
    const { blocks } = this.transcript;
    for (const block of blocks.slice(blocks.findLastIndex(({ id }) => id <= this.lastSeen) + 1)) {
      // The user has just typed their message, so it is on the screen.
      if (block.kind !== "user" || block.automatic) this.open.set(block, 0);
      this.lastSeen = block.id;
    }
    const changing: Line[] = [];
    for (const [block, printed] of this.open) {
      const removed = blocks.lastIndexOf(block) < 0;
      if (removed || block.settled) this.open.delete(block);
      if (block.kind === "prose" && printed > 0 && !this.style.editing) {
        if (removed || block.settled) this.endLine();
      } else if (block.settled) {
        this.print(block, printed);
      } else if (!removed && this.style.editing) {
        const { lines, final } = layoutBlock(block, this.style.canvas());
        if (final > printed) this.write(this.style.text(lines.slice(printed, final)), false);
        this.open.set(block, Math.max(printed, final));
        changing.push(...lines.slice(Math.max(printed, final)));
      }
    }
    return changing;
  }

  /** Prints the latest folded block in full. */
  expandLatest(): void {
    const block = this.transcript.blocks.findLast(
      ({ kind, expandable, settled }) => expandable && settled && kind !== "changes",
    );
    if (block) this.write(this.style.text(renderBlock(block, { ...this.style.canvas(), expanded: true })), false);
  }

  /** Starts a new line if a reply has been left in the middle of one. */
  endLine(): void {
    if (this.midLine) this.write("\n", false);
    this.midLine = false;
  }

  private stream(piece: string): void {
    const block = this.transcript.blocks.findLast(({ kind }) => kind === "prose");
    if (!block || !this.open.has(block)) return;
    const text = this.open.get(block) === 0 ? `\n${printable(piece).trimStart()}` : printable(piece);
    this.open.set(block, 1);
    this.write(text, false);
    if (text) this.midLine = !text.endsWith("\n");
  }

  private print(block: Block, fromRow = 0): void {
    this.endLine();
    if (!this.style.editing && block.kind === "view") this.write(`${bareText(block.view)}\n`, false);
    else this.write(this.style.text(renderBlock(block, this.style.canvas()).slice(fromRow)), block.kind === "notice");
    forgetLayout(block);
  }
}
