/** Repeatable random choices for property tests (mulberry32). */
export class Random {
  constructor(private state: number) {}

  /** From 0 up to, but not including, 1. */
  next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  chance(probability = 0.5): boolean {
    return this.next() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.int(0, items.length - 1)] as Item;
  }

  list<Item>(maxLength: number, make: () => Item): Item[] {
    return Array.from({ length: this.int(0, maxLength) }, make);
  }

  /** Up to `maxParts` picks from `parts`, joined. The default mixes plain, wide and astral characters. */
  text(maxParts: number, parts: readonly string[] = [..."abc XYZ019\n\t\"'\\<>$é你👍"]): string {
    return this.list(maxParts, () => this.pick(parts)).join("");
  }

  /** Cuts a string or bytes into pieces at random places. */
  split<Whole extends string | Uint8Array>(whole: Whole, maxPiece = 8): Whole[] {
    const pieces: Whole[] = [];
    for (let start = 0, end = 0; start < whole.length; start = end) {
      end = start + this.int(1, maxPiece);
      pieces.push(whole.slice(start, end) as Whole);
    }
    return pieces;
  }
}

/** Checks a property with the seeds 1 to `runs`. A failure names its seed. Await it. */
export async function forAll(runs: number, check: (random: Random) => unknown): Promise<void> {
  for (let seed = 1; seed <= runs; seed++) {
    try {
      await check(new Random(seed));
    } catch (error) {
      if (error instanceof Error) error.message = `With seed ${seed}: ${error.message}`;
      throw error;
    }
  }
}
