import { expect, test } from "bun:test";
import assert from "node:assert/strict";
import { findFault, findGrowth } from "../../scripts/fuzz/fuzz.ts";
import { ROWS } from "../../scripts/fuzz/rows/index.ts";
import { forAll, Random } from "../support/random.ts";

const ROUNDS = 100;

test.each(ROWS.map((row) => [row.name, row]))("%s: takes its seeds, and copes with changed ones", async (_, row) => {
  for (const seed of row.seeds) await row.check(seed, new Random(1));
  for (let seed = 1; seed <= ROUNDS; seed++) expect(await findFault(row, seed)).toBeUndefined();
});

test("the fuzzer finds a broken invariant, and shrinks the input to its cause", async () => {
  const row = { name: "faulty", seeds: ["one two"], check: (input) => assert(!input.includes("oo"), "doubled") };
  const findings = await Promise.all(Array.from({ length: ROUNDS }, (_, seed) => findFault(row, seed)));
  expect(findings.find(Boolean)).toMatchObject({ input: "oo", fault: expect.stringContaining("doubled") });
});

test("the fuzzer finds a crash that only a long input brings", () =>
  forAll(3, async (random) => {
    const row = { name: "shallow", seeds: ["a"], check: (input) => assert(input.length < 1000) };
    expect((await findGrowth(row, random.int(1, 1000)))?.fault).toStartWith("at 3000 characters");
  }));
