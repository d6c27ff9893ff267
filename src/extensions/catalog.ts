import { reasonOf } from "../platform/input.ts";
import { withTilde } from "../platform/paths.ts";

/** Everything of one kind that loaded, and a line for each thing that did not. */
export class Catalog<Item extends { name: string; aliases?: string[] }> {
  readonly problems: string[] = [];
  private readonly byName = new Map<string, Item>();

  get items(): Item[] {
    return [...this.byName.values()];
  }

  find(name: string): Item | undefined {
    const same = (one: string): boolean => one.toLowerCase() === name.toLowerCase();
    return (
      this.byName.get(name) ??
      this.items.find((item) => same(item.name)) ??
      this.items.find((item) => item.aliases?.some(same))
    );
  }

  /** The first to take a name keeps it. If `read` throws, `origin` is named and skipped. */
  add(origin: string, read: () => Item | undefined): void {
    try {
      const item = read();
      if (item && !this.byName.has(item.name)) this.byName.set(item.name, item);
    } catch (error) {
      this.problems.push(`Skipped ${withTilde(origin)}: ${reasonOf(error).replace(/\.$/, "")}.`);
    }
  }
}
