interface Entry {
  path: string;
  lower: string;
  /** Where the file's or folder's own name starts. */
  name: number;
}

/** Lower is better. Within a tier, tighter matches and then shorter paths win. */
const TIER = { exact: 0, prefix: 1, recent: 2, inName: 3, inPath: 4, fuzzyName: 5, fuzzyPath: 6 };
const TIER_STEP = 1e6;
const GAP_COST = 20;
const SLICE = 4000;

/** A project's files and folders, ready for fuzzy matching. */
export class PathIndex {
  private readonly entries: Entry[] = [];
  /** What matched the last query. A longer query can only match some of these. */
  private last?: { query: string; matches: Entry[] };

  /** Yields as it goes, so that keys are still answered in a large project. */
  static async of(files: readonly string[]): Promise<PathIndex> {
    const index = new PathIndex();
    const folders = new Set<string>();
    for (const [count, file] of files.entries()) {
      index.add(file);
      for (let end = file.lastIndexOf("/"); end > 0; end = file.lastIndexOf("/", end - 1)) {
        const folder = file.slice(0, end + 1);
        if (folders.has(folder)) break;
        folders.add(folder);
        index.add(folder);
      }
      if (count % SLICE === SLICE - 1) await Bun.sleep(0);
    }
    return index;
  }

  search(typed: string, limit: number, recent: ReadonlySet<string>): string[] {
    const query = typed.toLowerCase();
    const pool = this.last && query.startsWith(this.last.query) ? this.last.matches : this.entries;
    const matches: Entry[] = [];
    const best: { path: string; cost: number }[] = [];
    for (const entry of pool) {
      let cost = costOf(entry, query);
      if (cost < 0) continue;
      matches.push(entry);
      cost =
        recent.size > 0 && recent.has(entry.path) ? Math.min(cost, TIER.recent * TIER_STEP) : cost + entry.lower.length;
      if (best.length === limit && cost >= (best[limit - 1]?.cost ?? 0)) continue;
      best.splice(best.findLastIndex((one) => one.cost <= cost) + 1, 0, { path: entry.path, cost });
      best.length = Math.min(best.length, limit);
    }
    this.last = { query, matches };
    return best.map(({ path }) => path);
  }

  private add(path: string): void {
    const lower = path.toLowerCase();
    this.entries.push({ path, lower, name: lower.lastIndexOf("/", lower.length - 2) + 1 });
  }
}

/** Negative if the query's characters are not all in the path, in order. */
function costOf({ lower, name }: Entry, query: string): number {
  const first = lower.indexOf(query);
  if (first < 0) {
    const gaps = gapsIn(lower, query, 0);
    if (gaps < 0) return -1;
    const nameGaps = gapsIn(lower, query, name);
    return nameGaps < 0
      ? TIER.fuzzyPath * TIER_STEP + gaps * GAP_COST
      : TIER.fuzzyName * TIER_STEP + nameGaps * GAP_COST;
  }
  const inName = first >= name ? first : lower.indexOf(query, name);
  // The start of the name, or a path typed from its start and on into the name.
  const end = inName === name ? name + query.length : first === 0 ? query.length : -1;
  if (end < name) return (inName < 0 ? TIER.inPath : TIER.inName) * TIER_STEP;
  const whole = end === lower.length || lower[end] === "." || (lower[end] === "/" && end === lower.length - 1);
  return (whole ? TIER.exact : TIER.prefix) * TIER_STEP;
}

/** How often a match has to jump into the middle of a word, or -1 for no match. */
function gapsIn(text: string, query: string, from: number): number {
  let gaps = 0;
  let next = from;
  for (let index = 0; index < query.length; index++) {
    const found = text.indexOf(query.charAt(index), next);
    if (found < 0) return -1;
    if (found > next && !"/-_. ".includes(text.charAt(found - 1))) gaps++;
    next = found + 1;
  }
  return gaps;
}
