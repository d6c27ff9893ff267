import { parseArgs } from "node:util";
import { type Attempt, attempt } from "./attempt.ts";
import { TASKS } from "./tasks/index.ts";

const USAGE = `Has a model work on small tasks with hidden checks. A key is taken from CHANTO_API_KEY.

  bun run eval --provider KIND --base-url URL --model NAME [options]

  --variants LIST  Values of CHANTO_OPTIMIZE; + joins switches (none,concise,quiet,provenance,all)
  --tasks LIST     Of ${TASKS.map(({ name }) => name).join(", ")}
  --runs N         Attempts at each task (1)
  --minutes N      Time for one attempt (10)
  --verify         Run Chanto with --verify`;

function stop(message: string, code: number): never {
  console.error(message);
  process.exit(code);
}

const text = { type: "string" } as const;
const options = {
  provider: text,
  "base-url": text,
  model: text,
  tasks: text,
  variants: { ...text, default: "none,concise,quiet,provenance,all" },
  runs: { ...text, default: "1" },
  minutes: { ...text, default: "10" },
  verify: { type: "boolean" },
  help: { type: "boolean" },
} as const;
const { values } = await Promise.try(() => parseArgs({ options })).catch(({ message }) =>
  stop(`${message}\n\n${USAGE}`, 2),
);
const { provider, model, "base-url": baseUrl } = values;
const [runs, minutes] = [Number(values.runs), Number(values.minutes)];
if (values.help) stop(USAGE, 0);
if (!provider || !model || !baseUrl || !Number.isInteger(runs) || runs < 1 || !(minutes > 0)) stop(USAGE, 2);
const named = values.tasks?.split(",");
const tasks =
  named?.map((name) => TASKS.find((task) => task.name === name) ?? stop(`There is no task "${name}".`, 2)) ?? TASKS;
const flags = ["--provider", provider, "--base-url", baseUrl, "--model", model, ...(values.verify ? ["--verify"] : [])];

const results = new Map(values.variants.split(",").map((variant) => [variant, [] as Attempt[]]));
for (let run = 0; run < runs; run++) {
  for (const task of tasks) {
    // Variants take turns, so that a server that slows down does so for all of them.
    for (const [variant, attempts] of results) {
      const one = await attempt(task, variant.replaceAll("+", ","), flags, minutes * 60_000).catch(({ message }) =>
        stop(message, 1),
      );
      attempts.push(one);
      const outcome = one.solved ? "solved" : one.claimed ? 'false "done"' : "unsolved";
      console.error(`${task.name} (${variant}): ${outcome}${one.error ? `. ${one.error}` : ""}`);
    }
  }
}

console.log('| Variant | Solved | False "done" | Tokens in | Tokens out | Cache reuse | Time |');
console.log(`|${" --- |".repeat(7)}`);
for (const [variant, attempts] of results) {
  const sum = (of: (one: Attempt) => number | boolean): number =>
    attempts.reduce((total, one) => total + Number(of(one)), 0);
  const input = sum(({ input }) => input);
  const cells = [
    variant,
    `${sum(({ solved }) => solved)}/${attempts.length}`,
    sum(({ solved, claimed }) => claimed && !solved),
    input,
    sum(({ output }) => output),
    `${Math.round((100 * sum(({ cached }) => cached)) / (input || 1))}%`,
    `${(sum(({ ms }) => ms) / 1000).toFixed(1)} s`,
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
