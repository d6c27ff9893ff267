import { clamp } from "./panel.ts";

/** The highlighted row of a list, and the part of the list in view. */
export class ListCursor {
  private top = 0;
  private rows = 1;

  index = 0;

  moveTo(index: number): void {
    this.index = Math.max(0, index);
  }

  /** Moves one row, round the ends. */
  step(direction: 1 | -1, count: number): void {
    this.index = count > 0 ? (this.index + direction + count) % count : 0;
  }

  page(direction: 1 | -1, count: number): void {
    this.index = clamp(this.index + direction * this.rows, 0, count - 1);
  }

  /** The items to show in `rows` rows, each with its index. */
  window<Item>(items: readonly Item[], rows: number): [Item, number][] {
    this.rows = rows;
    this.index = clamp(this.index, 0, items.length - 1);
    this.top = clamp(clamp(this.top, this.index - rows + 1, this.index), 0, items.length - rows);
    return items.slice(this.top, this.top + rows).map((item, offset) => [item, this.top + offset]);
  }
}

const FUZZY = 5;

function hasInOrder(text: string, letters: string): boolean {
  let at = 0;
  for (const letter of letters) {
    at = text.indexOf(letter, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

/**
 * The items that match, best first: by an exact name, the first name's start, another's start, every word in a name,
 * every word anywhere. Letters scattered through a name count only when nothing else matches.
 * Equals keep their order.
 */
export function matching<Item>(
  items: readonly Item[],
  query: string,
  describe: (item: Item) => { names: string[]; more?: string },
): Item[] {
  const typed = query.trim().toLowerCase();
  if (!typed) return [...items];
  const words = typed.split(/\s+/);
  const ranks = Map.groupBy(items, (item) => {
    const { names: written, more = "" } = describe(item);
    const names = written.map((name) => name.toLowerCase());
    const holdsAll = (text: string): boolean => words.every((word) => text.includes(word));
    if (names.includes(typed)) return 0;
    if (names[0]?.startsWith(typed)) return 1;
    if (names.some((name) => name.startsWith(typed))) return 2;
    if (names.some(holdsAll)) return 3;
    if (holdsAll(`${names.join(" ")} ${more.toLowerCase()}`)) return 4;
    return words.length === 1 && names.some((name) => hasInOrder(name, typed)) ? FUZZY : undefined;
  });
  const found = [0, 1, 2, 3, 4].flatMap((rank) => ranks.get(rank as 0) ?? []);
  return found.length > 0 ? found : (ranks.get(FUZZY) ?? []);
}
