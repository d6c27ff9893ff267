/** Times Chanto alone on each workload, at its usual size and at ten times that. */
import { parseArgs } from "node:util";
import { App, chantoCommand } from "../../test/support/index.ts";
import { CONVERSATIONS } from "./growth/conversations.ts";
import { INTERFACES } from "./growth/interfaces.ts";
import { SHAPES, type Shape, textOf } from "./growth/shapes.ts";
import { SUBCOMMANDS } from "./growth/subcommands.ts";
import { TOOLS } from "./growth/tools.ts";
import type { Workload } from "./growth/workload.ts";

const USAGE = `Usage: scripts/bun scripts/bench/growth.ts [options]
  --rows <a,b>    Only the workloads whose names hold one of these
  --shape <name>  The kind of text: ${Object.keys(SHAPES).join(", ")}
  --times <n>     Start from n times the usual size
  --runs <n>      Take the best of this many runs; 3 by default
  --cpu           Count CPU time, which a busy machine disturbs less`;

/** A smaller difference between two runs means nothing. */
const NOISE = { ms: 5, share: 0.1 };
/** Linear is 10. The rest is room for noise. */
const MOST_GROWTH = 15;
/** A row that grows more is measured again, in case the machine was busy. */
const MOST_TRIES = 2;

const { values } = parseArgs({
  options: {
    rows: { type: "string", default: "" },
    shape: { type: "string", default: "code" },
    times: { type: "string", default: "1" },
    runs: { type: "string", default: "3" },
    cpu: { type: "boolean" },
    help: { type: "boolean" },
  },
});
const [times, runs] = [Number(values.times), Number(values.runs)];
const wanted = values.rows.toLowerCase().split(",");
const workloads = [...SUBCOMMANDS, ...TOOLS, ...CONVERSATIONS, ...INTERFACES].filter(({ name }) =>
  wanted.some((part) => name.toLowerCase().includes(part)),
);
if (values.help || workloads.length === 0 || !(values.shape in SHAPES && times >= 1 && runs >= 1)) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

async function best({ options, prepare, run, countsCpu, size: [, unit] }: Workload, count: number): Promise<number> {
  const input = { count, text: textOf(values.shape as Shape, unit === "characters" ? count : 10_000) };
  await using app = new App({ untooled: "A summary.", warming: ".", ...options?.(input) });
  await prepare?.(app, input);
  let least = Infinity;
  for (let round = 0; round < runs; round++) {
    app.server.requests.length = 0;
    const { wallMs, cpuMs } = await run(app, input);
    least = Math.min(least, values.cpu || countsCpu ? cpuMs : wallMs);
  }
  return least;
}

const whole = (value: number): string => Math.round(value).toLocaleString("en-US");

/** Start-up is the same workload at size one. Where the usual size is lost in its noise, the noise stands in. */
async function measure(workload: Workload): Promise<string[]> {
  const size = workload.size[0] * times;
  let [start, usual, large] = [Infinity, Infinity, Infinity];
  const noise = (): number => Math.max(NOISE.ms, NOISE.share * start);
  const growth = (): number =>
    (10 * ((large - start) / (10 * size - 1))) / (Math.max(usual - start, noise()) / (size - 1));
  for (let tries = 0; tries === 0 || (tries < MOST_TRIES && growth() > MOST_GROWTH); tries++) {
    start = Math.min(start, await best(workload, 1));
    usual = Math.min(usual, await best(workload, size));
    large = Math.min(large, await best(workload, 10 * size));
  }
  const figure = growth() < 1 ? "flat" : `${usual - start < noise() ? "≥ " : ""}${growth().toFixed(1)}×`;
  const tooSteep = growth() > MOST_GROWTH;
  if (tooSteep) process.exitCode = 1;
  return [`${whole(size)} ${workload.size[1]}`, whole(usual), whole(large), tooSteep ? `**${figure}**` : figure];
}

console.error(`Timing ${chantoCommand().join(" ")}`);
console.log("| Workload | Usual size | 1×, ms | 10×, ms | Growth |\n| --- | --- | --- | --- | --- |");
for (const workload of workloads) {
  const cells = await measure(workload).catch((error: Error) => {
    console.error(`${workload.name}: ${error.message}`);
    process.exitCode = 1;
    return ["–", "–", "–", "**failed**"];
  });
  console.log(`| ${[workload.name, ...cells].join(" | ")} |`);
}
