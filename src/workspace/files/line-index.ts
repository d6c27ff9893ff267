/** Finds runs of lines in a file without going through the whole file for each. */
export class LineIndex {
  private readonly places: Map<string, number[]>;

  constructor(readonly lines: string[]) {
    this.places = Map.groupBy(lines.keys(), (place) => lines[place] as string);
  }

  /** Where `wanted` first starts at or after `from`, or -1. Only the places of its rarest line are tried. */
  find(wanted: string[], from: number): number {
    const { places, offset } = wanted
      .map((line, offset) => ({ places: this.places.get(line) ?? [], offset }))
      .reduce((rarest, one) => (one.places.length < rarest.places.length ? one : rarest));
    for (let at = countBelow(places, from + offset); at < places.length; at++) {
      const start = (places[at] as number) - offset;
      if (wanted.every((line, index) => this.lines[start + index] === line)) return start;
    }
    return -1;
  }
}

function countBelow(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
