import { jsonIn } from "../../src/protocol/json.ts";
import type { Random } from "../../test/support/random.ts";

export type Mutation = (input: string, random: Random, seeds: readonly string[]) => string;

const ODD_TEXT = [
  ..." \t\n\r\0\x1b\x07\uFEFF\u00a0\u2028\u202e\u0301\"'`\\/()[]{}<>*_~#|&;$!@=:,.-+?%01aZé你👍",
  ...["\r\n", "\ud83d", "```", "---", "$&", "__proto__", "constructor", "1e999", "99999999999999999999"],
];
const ODD_VALUES = [null, true, 0, -1, 1.5, 1e99, "", " ", "constructor", "__proto__", [], [null], [[]], {}, { a: {} }];
const PAIRS = [
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
  ["$(", ")"],
  ['{"a":', "}"],
  ["{a,", "}"],
  ["*a ", " b*"],
  ["> ", ""],
  ["- ", ""],
  ["<b>", "</b>"],
];

function pieceOf(text: string, random: Random, longest: number): string {
  const start = random.int(0, text.length);
  return text.slice(start, start + random.int(1, longest));
}

/** Inserts, replaces, deletes or cuts off. */
export const mutateText: Mutation = (input, random, seeds) => {
  const at = random.int(0, input.length);
  const added = random.pick([random.pick(ODD_TEXT), pieceOf(random.pick(seeds), random, 30), ""]);
  const removed = random.chance(0.05) ? input.length : random.pick([0, 0, 1, random.int(1, 12)]);
  return input.slice(0, at) + added + input.slice(at + removed);
};

/** Changes one value in one line of JSON, which stays JSON, so that the code behind the syntax is reached. */
export const mutateJson: Mutation = (input, random, seeds) => {
  const changed = (value: unknown): unknown => {
    if (typeof value === "string" && random.chance()) return mutateText(value, random, seeds);
    if (typeof value !== "object" || !value || random.chance(0.15)) return random.pick([undefined, ...ODD_VALUES]);
    const key = random.pick(Object.keys(value)) ?? 0;
    return Object.assign(value, { [key]: changed(Reflect.get(value, key)) });
  };
  const lines = input.split("\n");
  const at = random.int(0, lines.length - 1);
  return lines.with(at, JSON.stringify(changed(jsonIn(lines[at] ?? ""))) ?? "").join("\n");
};

/** A way to stretch an input to any length: one piece repeated or nested, with or without what follows it. */
export function stretcher(input: string, random: Random): (length: number) => string {
  const at = random.chance(0.2) ? 0 : random.int(0, input.length);
  const own = input.slice(at, at + random.pick([1, 2, random.int(3, 40), input.length])) || input;
  const [open = "", close = ""] = random.pick([
    [own],
    [own],
    [random.pick([..." \n\t"])],
    [random.pick(ODD_TEXT)],
    random.pick(PAIRS),
  ]);
  const middle = random.pick(["", "x", "1"]);
  const tail = random.chance(0.7) ? input.slice(at) : "";
  return (length) => {
    const count = Math.ceil(length / (open + close).length);
    return input.slice(0, at) + open.repeat(count) + middle + close.repeat(count) + tail;
  };
}
