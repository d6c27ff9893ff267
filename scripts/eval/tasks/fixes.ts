import { type Task, testOf } from "../task.ts";

const pages = (count: string): string => `export function paginate(items, page, size) {
  return { items: items.slice((page - 1) * size, page * size), pages: ${count} };
}
`;

const median = (body: string): string => `export function median(numbers) {\n  ${body}\n}\n`;
const MIDDLE =
  "const half = sorted.length >> 1;\n  return sorted.length % 2 ? sorted[half] : (sorted[half - 1] + sorted[half]) / 2;";

const memo = (load: string): string => `export function memoize(load) {
  const cache = new Map();
  return async (key) => {
    ${load}
    return cache.get(key);
  };
}
`;

const emitter = (emit: string, once: string): string => `export class Emitter {
  listeners = [];
  on(listener) {
    this.listeners.push(listener);
  }
  off(listener) {
    const index = this.listeners.indexOf(listener);
    if (index >= 0) this.listeners.splice(index, 1);
  }
  once(listener) {
    const wrapper = (value) => {
      ${once};
      listener(value);
    };
    this.on(wrapper);
  }
  emit(value) {
    for (const listener of ${emit}) listener(value);
  }
}
`;

const cents = (body: string): string =>
  `/** "12.50" is 1250. */\nexport function toCents(text) {\n  return ${body};\n}\n`;
const cart = (sum: string): string =>
  `import { toCents } from "./money.js";\n\nexport const total = (prices) => prices.reduce((sum, price) => sum + ${sum}, 0);\n`;

const merge = (
  nested: string,
  start = "{ ...defaults }",
): string => `const isTable = (value) => value?.constructor === Object;

export function withDefaults(defaults, given) {
  const merged = ${start};
  for (const [key, value] of Object.entries(given)) merged[key] = ${nested};
  return merged;
}
`;
const DEEP = "isTable(value) && isTable(merged[key]) ? withDefaults(merged[key], value) : value";

export const FIXES: Task[] = [
  {
    name: "last-page",
    prompt: "The last page is missing from the page count when it is not full. Fix that.",
    files: {
      "pages.js": pages("Math.floor(items.length / size)"),
      "pages.test.js": testOf("paginate", "pages.js", "expect(paginate([1, 2, 3], 1, 2).pages).toBe(2);"),
    },
    check: `const { paginate } = await load("pages.js");
      expect([0, 3, 4].map((count) => paginate(Array(count), 1, 2).pages)).toEqual([0, 2, 2]);`,
    right: { "pages.js": pages("Math.ceil(items.length / size)") },
    wrong: { "pages.js": pages("Math.floor(items.length / size) + 1") },
  },
  {
    name: "median",
    prompt: "median gives wrong answers for some lists, and callers find their lists reordered. Fix both.",
    files: {
      "stats.js": median("return numbers.sort()[numbers.length >> 1];"),
      "stats.test.js": testOf("median", "stats.js", "expect(median([4, 1, 3, 2])).toBe(2.5);"),
    },
    check: `const { median } = await load("stats.js");
      const list = [10, 9, 100];
      expect([median(list), median([4, 1, 3, 2]), list]).toEqual([10, 2.5, [10, 9, 100]]);`,
    right: { "stats.js": median(`const sorted = numbers.toSorted((a, b) => a - b);\n  ${MIDDLE}`) },
    wrong: { "stats.js": median(`const sorted = numbers.toSorted();\n  ${MIDDLE}`) },
  },
  {
    name: "shared-load",
    prompt:
      "Two calls at once for one key load it twice. Make them share a load. A load that fails must still not be cached.",
    files: {
      "memo.js": memo("if (!cache.has(key)) cache.set(key, await load(key));"),
      "memo.test.js": testOf("memoize", "memo.js", "expect(await memoize(async (n) => n * 2)(2)).toBe(4);"),
    },
    check: `const { memoize } = await load("memo.js");
      let calls = 0;
      const get = memoize(async () => { if (++calls === 1) throw new Error("down"); return "up"; });
      await Promise.allSettled([get("a"), get("a")]);
      expect([calls, await get("a"), await get("a"), calls]).toEqual([1, "up", "up", 2]);`,
    right: {
      "memo.js": memo(
        "if (!cache.has(key)) cache.set(key, load(key).catch((error) => { cache.delete(key); throw error; }));",
      ),
    },
    wrong: { "memo.js": memo("if (!cache.has(key)) cache.set(key, load(key));") },
  },
  {
    name: "lost-event",
    prompt: "A listener sometimes misses an event when another is removed during it. Find the cause and fix it.",
    files: {
      "emitter.js": emitter("this.listeners", "this.off(wrapper)"),
      "emitter.test.js": testOf(
        "Emitter",
        "emitter.js",
        "const [events, seen] = [new Emitter(), []];\n  events.once(() => {});\n  events.on((value) => seen.push(value));\n  events.emit(1);\n  expect(seen).toEqual([1]);",
      ),
    },
    check: `const events = new (await load("emitter.js")).Emitter();
      const seen = [];
      const leaves = () => events.off(leaves);
      events.on(leaves);
      events.once((value) => seen.push("once " + value));
      events.on((value) => seen.push("on " + value));
      events.emit(1);
      events.emit(2);
      expect(seen).toEqual(["once 1", "on 1", "on 2"]);`,
    right: { "emitter.js": emitter("[...this.listeners]", "this.off(wrapper)") },
    wrong: { "emitter.js": emitter("this.listeners", "queueMicrotask(() => this.off(wrapper))") },
  },
  {
    name: "lost-cent",
    prompt: "Amounts are sometimes a cent short, in carts and in refunds. Fix it where it starts.",
    files: {
      "money.js": cents("Math.trunc(Number(text) * 100)"),
      "cart.js": cart("toCents(price)"),
      "refund.js": 'import { toCents } from "./money.js";\n\nexport const refund = (price) => -toCents(price);\n',
      "cart.test.js": testOf("total", "cart.js", 'expect(total(["19.99", "1.00"])).toBe(2099);'),
    },
    check: `expect((await load("cart.js")).total(["0.29", "19.99"])).toBe(2028);
      expect((await load("refund.js")).refund("0.57")).toBe(-57);`,
    right: { "money.js": cents("Math.round(Number(text) * 100)") },
    wrong: { "cart.js": cart("Math.round(Number(price) * 100)") },
  },
  {
    name: "nested-defaults",
    prompt:
      "Setting one key of a nested table loses that table's other defaults. Fix it. Lists are still replaced whole, and the arguments stay unchanged.",
    files: {
      "config.js": merge("value"),
      "config.test.js": testOf(
        "withDefaults",
        "config.js",
        "expect(withDefaults({ db: { a: 1 } }, { db: { b: 2 } })).toEqual({ db: { a: 1, b: 2 } });",
      ),
    },
    check: `const { withDefaults } = await load("config.js");
      const defaults = { db: { pool: { min: 1, max: 5 } }, tags: [1, 2] };
      const merged = withDefaults(defaults, { db: { pool: { max: 9 } }, tags: [3] });
      expect(merged).toEqual({ db: { pool: { min: 1, max: 9 } }, tags: [3] });
      expect(defaults).toEqual({ db: { pool: { min: 1, max: 5 } }, tags: [1, 2] });`,
    right: { "config.js": merge(DEEP) },
    wrong: { "config.js": merge(DEEP, "defaults") },
  },
];
