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
