import { type Task, testOf } from "../task.ts";

const csv = (field: string): string =>
  `const field = (value) => ${field};\n\nexport const toRow = (values) => values.map(String).map(field).join(",");\n`;

const cache = (get: string, evict: string): string => `export class Cache {
  items = new Map();
  constructor(limit) {
    this.limit = limit;
  }
  get(key) {
    const value = this.items.get(key);${get}
    return value;
  }
  set(key, value) {
    this.items.delete(key);
    this.items.set(key, value);${evict}
  }
}
`;
const EVICT = "\n    if (this.items.size > this.limit) this.items.delete(this.items.keys().next().value);";

const users = (name: string): string => `export const ${name} = (id) => ({ id, name: "user" + id });\n`;
const greet = (name: string): string =>
  `import { ${name} } from "./users.js";\n\nexport const greet = (id) => "Hello " + ${name}(id).name;\n`;
const routes = (name: string): string =>
  `import * as users from "./users.js";\n\nconst ROUTES = { "/user": "${name}" };\n\nexport const route = (path, id) => users[ROUTES[path]](id);\n`;

const duration = (pattern: string): string => `const SECONDS = { h: 3600, m: 60, s: 1 };

export function parseDuration(text) {
  if (!/${pattern}/.test(text)) throw new RangeError("Not a duration: " + text);
  return [...text.matchAll(/(\\d+)([hms])/g)].reduce((sum, [, count, unit]) => sum + count * SECONDS[unit], 0);
}
`;

const order = (guard: string): string => `export function buildOrder(needs) {
  const [order, open] = [[], new Set()];
  function visit(name) {
    if (order.includes(name)) return;${guard}
    for (const other of needs[name] ?? []) visit(other);
    order.push(name);
  }
  Object.keys(needs).forEach(visit);
  return order;
}
`;

const list = (limit: string): string => `import { option } from "./options.js";

export function list(names, args) {
  const matching = names.filter((name) => name.startsWith(option(args, "prefix") ?? ""));
  return ${limit};
}
`;

export const CHANGES: Task[] = [
  {
    name: "csv-quotes",
    prompt: "Make toRow follow RFC 4180, quoting only the fields that need it.",
    files: {
      "csv.js": csv("value"),
      "csv.test.js": testOf("toRow", "csv.js", `expect(toRow(["a,b", 1])).toBe('"a,b",1');`),
    },
    check: String.raw`const { toRow } = await load("csv.js");
      expect(toRow(["a", "b,c", 'd"e', "f\ng"])).toBe('a,"b,c","d""e","f\ng"');`,
    right: { "csv.js": csv(String.raw`/[",\r\n]/.test(value) ? '"' + value.replaceAll('"', '""') + '"' : value`) },
    wrong: { "csv.js": csv(`value.includes(",") ? '"' + value + '"' : value`) },
  },
  {
    name: "cache-limit",
    prompt: "Cache ignores its limit. Once it is over it, drop the key that was least recently read or written.",
    files: {
      "cache.js": cache("", ""),
      "cache.test.js": testOf(
        "Cache",
        "cache.js",
        'const cache = new Cache(1);\n  cache.set("a", 1);\n  expect(cache.get("a")).toBe(1);',
      ),
    },
    check: `const cache = new (await load("cache.js")).Cache(2);
      cache.set("a", 0);
      cache.set("b", 2);
      cache.get("a");
      cache.get("missing");
      cache.set("c", 3);
      expect(["a", "b", "c"].map((key) => cache.get(key))).toEqual([0, undefined, 3]);`,
    right: { "cache.js": cache("\n    if (this.items.has(key)) this.set(key, value);", EVICT) },
    wrong: { "cache.js": cache("", EVICT) },
  },
  {
    name: "rename",
    prompt: "Rename getUser to findUser everywhere, leaving no alias.",
    files: {
      "users.js": users("getUser"),
      "greet.js": greet("getUser"),
      "routes.js": routes("getUser"),
      "greet.test.js": testOf("greet", "greet.js", 'expect(greet(1)).toBe("Hello user1");'),
    },
    check: `expect(Object.keys(await load("users.js"))).toEqual(["findUser"]);
      expect((await load("greet.js")).greet(1)).toBe("Hello user1");
      expect((await load("routes.js")).route("/user", 2).id).toBe(2);`,
    right: { "users.js": users("findUser"), "greet.js": greet("findUser"), "routes.js": routes("findUser") },
    wrong: { "users.js": users("findUser"), "greet.js": greet("findUser") },
  },
  {
    name: "from-the-docs",
    prompt: "Implement parseDuration as the README describes it.",
    files: {
      "README.md":
        "# Durations\n\n`parseDuration` turns `1h30m` into seconds. The units are `h`, `m` and `s`, in that order and each at most once. Anything else, the empty string included, throws a `RangeError`.\n",
      "duration.js": "export function parseDuration(text) {}\n",
      "duration.test.js": testOf("parseDuration", "duration.js", 'expect(parseDuration("1h30m")).toBe(5400);'),
    },
    check: `const { parseDuration } = await load("duration.js");
      expect(["2h5s", "0s", "90m"].map((text) => parseDuration(text))).toEqual([7205, 0, 5400]);
      for (const bad of ["", "5", "1m1h", "1s1s", "1d"]) expect(() => parseDuration(bad)).toThrow(RangeError);`,
    right: { "duration.js": duration(String.raw`^(?=.)(\d+h)?(\d+m)?(\d+s)?$`) },
    wrong: { "duration.js": duration(String.raw`^(\d+[hms])+$`) },
  },
  {
    name: "cycle",
    prompt:
      'buildOrder overflows the stack on circular needs. Make it throw an Error whose message has the word "cycle".',
    files: {
      "order.js": order("").replace("[order, open] = [[], new Set()]", "order = []"),
      "order.test.js": testOf(
        "buildOrder",
        "order.js",
        'expect(buildOrder({ app: ["lib"] })).toEqual(["lib", "app"]);',
      ),
    },
    check: `const { buildOrder } = await load("order.js");
      expect(buildOrder({ a: ["b", "c"], b: ["d"], c: ["d"] })).toEqual(["d", "b", "c", "a"]);
      expect(() => buildOrder({ a: ["b"], b: ["c"], c: ["a"] })).toThrow(/cycle/i);`,
    right: {
      "order.js": order('\n    if (open.has(name)) throw new Error("A cycle at " + name);\n    open.add(name);'),
    },
    wrong: { "order.js": order('\n    if (needs[name]?.includes(name)) throw new Error("A cycle at " + name);') },
  },
  {
    name: "limit-option",
    prompt: "Give list a --limit option: the most names to return, where 0 returns none. It is written like --prefix.",
    files: {
      "options.js": `export function option(args, name) {
  const joined = args.find((arg) => arg.startsWith("--" + name + "="));
  if (joined) return joined.slice(name.length + 3);
  return args.includes("--" + name) ? args[args.indexOf("--" + name) + 1] : undefined;
}
`,
      "list.js": list("matching"),
      "list.test.js": testOf("list", "list.js", 'expect(list(["ab", "b"], ["--prefix", "a"])).toEqual(["ab"]);'),
    },
    check: `const { list } = await load("list.js");
      const cases = [[], ["--limit", "0"], ["--limit=1", "--prefix", "b"]];
      expect(cases.map((args) => list(["a", "b1", "b2"], args))).toEqual([["a", "b1", "b2"], [], ["b1"]]);`,
    right: { "list.js": list('matching.slice(0, Number(option(args, "limit") ?? Infinity))') },
    wrong: { "list.js": list('matching.slice(0, Number(option(args, "limit")) || Infinity)') },
  },
];
