const BLOCK_CHARS = 2000;

export function frame(event: object, id?: number): string {
  return `${id === undefined ? "" : `id: ${id}\n`}data: ${JSON.stringify(event)}\n\n`;
}

interface Block {
  /** The ids before its first frame, and of its last. */
  after: number;
  last: number;
  text: string;
}

/** Numbered frames. They are joined into blocks, since a string for each takes several times the memory. */
export class Backlog {
  chars = 0;
  private readonly blocks: Block[] = [];
  private loose: string[] = [];
  private looseChars = 0;

  /** The first event gets the id after `last`. */
  constructor(public last: number) {}

  /** The earliest cursor that loses nothing. */
  get oldest(): number {
    return this.blocks[0]?.after ?? this.last - this.loose.length;
  }

  add(event: object): void {
    const text = frame(event, ++this.last);
    this.loose.push(text);
    this.chars += text.length;
    this.looseChars += text.length;
    if (this.looseChars < BLOCK_CHARS) return;
    this.blocks.push({ after: this.last - this.loose.length, last: this.last, text: this.loose.join("") });
    this.loose = [];
    this.looseChars = 0;
  }

  /** Some of the frames after the cursor, and the id of the last of them. */
  after(cursor: number): Omit<Block, "after"> {
    const sealed = this.last - this.loose.length;
    if (cursor >= sealed) return { last: this.last, text: this.loose.slice(cursor - sealed).join("") };
    const { after, last, text } = this.blocks.findLast((block) => block.after <= cursor) as Block;
    // JSON holds no line break, so this can only be the start of a frame.
    return { last, text: after === cursor ? text : text.slice(text.indexOf(`\nid: ${cursor + 1}\n`) + 1) };
  }

  /** Drops the oldest block, unless it is the only one or `isNeeded` says so of its last id. */
  drop(isNeeded: (last: number) => boolean): boolean {
    const [first, second] = this.blocks;
    if (!first || !second || isNeeded(first.last)) return false;
    this.blocks.shift();
    this.chars -= first.text.length;
    return true;
  }
}
