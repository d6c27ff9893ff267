// Usage: bun run fuzz [--rounds 2000] [--stretches 200] [--seed 1] [PART-OF-A-NAME…]
import { parseArgs } from "node:util";
import { findFault, findGrowth } from "./fuzz.ts";
import { ROWS } from "./rows/index.ts";

const SHOWN = 4;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "2000" },
    stretches: { type: "string", default: "200" },
    seed: { type: "string", default: "1" },
  },
});
const first = Number(values.seed);
const searches = [
  { find: findFault, count: Number(values.rounds) },
  { find: findGrowth, count: Number(values.stretches) },
];

for (const row of ROWS) {
  if (positionals.length > 0 && !positionals.some((part) => row.name.includes(part))) continue;
  console.log(row.name);
  for (const { find, count } of searches) {
    for (let seed = first, found = 0; seed < first + count && found < SHOWN; seed++) {
      const finding = await find(row, seed);
      if (!finding) continue;
      console.log(`  seed ${seed}: ${finding.fault}\n    ${JSON.stringify(finding.input.slice(0, 400))}`);
      process.exitCode = 1;
      found++;
    }
  }
}
