// How quickly keys show, and how much memory it takes, with 5,000 entries in a project of 30,000 files. Linux only.
import { readFileSync } from "node:fs";
import { App, call } from "../../test/support/index.ts";
import { openTerminal, type Terminal } from "../../test/support/terminal.ts";
import { residentMb } from "./processes.ts";

const STEPS = 2500;
const FILES = 30_000;
const SIZE = { columns: 120, rows: 40 };
const FRAME_END = "\x1b[?2026l";

/** The main thread's, which is steadier than the clock on a busy machine. */
const cpuMs = ({ process }: Terminal): number =>
  Number.parseInt(readFileSync(`/proc/${process.pid}/schedstat`, "utf8"), 10) / 1e6;

function spread(values: number[]): string {
  const sorted = values.toSorted((a, b) => a - b);
  return `${sorted[sorted.length >> 1]?.toFixed(1)} / ${sorted.at(-1)?.toFixed(1)}`;
}

const results: Record<string, object> = {};

async function measure(name: string, terminal: Terminal, keys: string[]): Promise<void> {
  const [shown, cpu]: [number[], number[]] = [[], []];
  for (const key of keys) {
    const [startedAt, cpuBefore] = [performance.now(), cpuMs(terminal)];
    terminal.output = "";
    terminal.press(key);
    while (!terminal.output.includes(FRAME_END) && performance.now() - startedAt < 1000) await Bun.sleep(1);
    shown.push(performance.now() - startedAt);
    await Bun.sleep(100);
    cpu.push(cpuMs(terminal) - cpuBefore);
  }
  const megabytes = Math.round(residentMb(terminal.process.pid));
  results[name] = { "shown, ms (median / worst)": spread(shown), "CPU, ms": spread(cpu), "RSS, MB": megabytes };
}

const path = (index: number): string => `src/m${index % 300}/widget_${index}.ts`;
await using app = new App({
  git: true,
  files: Object.fromEntries(Array.from({ length: FILES }, (_, index) => [path(index), "export {};\n"])),
  config: `warm_cache = false\nmax_turns = ${STEPS + 1}`,
});
for (let step = 0; step < STEPS; step++) {
  const text = `Step **${step}** reads a file.\n\n- one\n- two\n\n\`\`\`ts\nconst step${step} = 1;\n\`\`\``;
  app.server.script.push(() => {
    // Thousands of whole histories would not fit in memory.
    app.server.requests.length = 0;
    return { ...call("Read", { file_path: path(step) }), text, usage: { input: 2000, output: 20 } };
  });
}
app.server.script.push("All done.");
await app.start(["-p", "Read them"]).end();

await using empty = await openTerminal(app, [], SIZE);
await Bun.sleep(2000);
await measure("new session: typing", empty, [..."hello_there"]);

for (const flags of [[], ["--inline"]]) {
  const mode = flags.length > 0 ? "inline" : "full screen";
  await using terminal = await openTerminal(app, ["-c", ...flags], SIZE);
  await terminal.sees("All done.");
  await Bun.sleep(2000);
  await measure(`${mode}: typing`, terminal, [..."hello_there"]);
  await measure(`${mode}: @ completion`, terminal, [..." @widget_2999"]);
  if (flags.length > 0) continue;
  terminal.press("ctrl+u");
  await measure("page up", terminal, Array(20).fill("pgup"));
  await measure("search", terminal, ["ctrl+f", ..."step 3 r"]);
}
console.table(results);
