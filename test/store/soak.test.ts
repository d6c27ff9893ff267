import { expect, test } from "bun:test";
import { soak } from "../../scripts/soak/main.ts";

test("a session survives a few kills at random moments", async () => {
  const { kills, faults } = await soak(6, 3);
  expect([faults, Object.values(kills).reduce((a, b) => a + b)]).toEqual([[], 6]);
}, 120_000);
