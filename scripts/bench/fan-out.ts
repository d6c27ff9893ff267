// Measures 30 subagents at once, and a /loop of 1,000 runs. Usage: scripts/bun scripts/bench/fan-out.ts [agents|loop]
import { rmSync } from "node:fs";
import { join } from "node:path";
import { textIn } from "../../src/platform/disk.ts";
import { App, call, calls, eventually, SOURCE_COMMAND, type Step } from "../../test/support/index.ts";
import { openTerminal, type Terminal, terminalWith } from "../../test/support/terminal.ts";
import { cpuMs, residentMb } from "./processes.ts";

const AGENTS = 30;
const KEYS = 60;
const RUNS = 1000;
const RUNS_PER_SAMPLE = 250;

const task = (prompt: string): [string, Record<string, unknown>] => ["Task", { description: prompt, prompt }];

/** From a key to its echo. Greek letters, as nothing else on the screen has them. */
async function keyLatency(terminal: Terminal): Promise<string> {
  const times: number[] = [];
  for (let index = 0; index < KEYS; index++) {
    const letter = "ΑΒΓΔΕΖΗΘΙΚ".charAt(index % 10);
    terminal.output = "";
    const start = performance.now();
    terminal.type(letter);
    while (!terminal.output.includes(letter)) await Bun.sleep(0.3);
    times.push(performance.now() - start);
    await Bun.sleep(35);
  }
  terminal.press("ctrl+u");
  times.sort((a, b) => a - b);
  return `median ${times[KEYS / 2]?.toFixed(1)} ms, p95 ${times[KEYS * 0.95 - 1]?.toFixed(1)} ms`;
}

async function agents(): Promise<void> {
  const main: Step[] = [calls(task("warm up")), "Warm.", calls(...Array(AGENTS).fill(task("survey")))];
  const started = Promise.withResolvers<void>();
  const report = {
    text: "Some **words** of a long report, and more of them.\n\n".repeat(400),
    chunkChars: 6,
    paceMs: 20,
  };
  await using app = new App({
    config: `warm_cache = false\n[resources]\nmax_parallel_agents = ${AGENTS}`,
    otherwise({ tools, userText }) {
      if (tools.includes("Task")) return main.shift() ?? "Done.";
      return userText.endsWith("warm up") ? "ok" : started.promise.then(() => report);
    },
  });
  const terminal = await openTerminal(app, [], { columns: 100, rows: 30 });
  const { pid } = terminal.process;
  terminal.send("hello");
  await terminal.sees("Warm.");
  console.log(`Key latency, idle: ${await keyLatency(terminal)}`);

  const before = { mb: residentMb(pid), cpu: cpuMs(pid), requests: app.server.requests.length };
  terminal.send("go");
  const parent = await app.server.request(before.requests);
  const last = await app.server.request(before.requests + AGENTS);
  const [wall, cpu] = [last.receivedAt - parent.receivedAt, cpuMs(pid) - before.cpu].map((ms) =>
    (ms / AGENTS).toFixed(1),
  );
  console.log(`Starting a subagent: ${wall} ms, and ${cpu} ms of CPU on all threads (target: 5 ms)`);
  started.resolve();
  await Bun.sleep(1000);
  console.log(`Key latency, ${AGENTS} streaming: ${await keyLatency(terminal)} (target: 16 ms)`);
  console.log(`Memory for each: ${((residentMb(pid) - before.mb) / AGENTS).toFixed(2)} MB (target: 3 MB)`);
}

async function memory({ home }: App, { process }: Terminal): Promise<string> {
  const path = join(home, "heap");
  rmSync(path, { force: true });
  process.kill("SIGUSR2");
  const heap = await eventually(() => textIn(path));
  return `${heap} MB of live heap, ${residentMb(process.pid).toFixed(0)} MB resident`;
}

/** From the source, so that its clock can be hurried. */
async function loop(): Promise<void> {
  let runs = 0;
  const finished = Promise.withResolvers<void>();
  await using app: App = new App({
    config: "warm_cache = false",
    window: 32768,
    files: { "a.txt": "a line of text\n".repeat(60) },
    untooled: "A summary.",
    async otherwise({ messages }) {
      app.server.requests.length = 0;
      terminal.output = "";
      const last = messages.at(-1);
      if (last?.role !== "tool")
        return /summar/i.test(last?.text ?? "") ? "A summary." : call("Read", { file_path: "a.txt" });
      if (++runs % RUNS_PER_SAMPLE === 0) console.log(`After ${runs} runs: ${await memory(app, terminal)}`);
      if (runs === RUNS) finished.resolve();
      return `Run ${runs}: all green. ${"Nothing to fix. ".repeat(10)}`;
    },
  });
  const terminal = terminalWith(
    app,
    SOURCE_COMMAND.toSpliced(1, 0, "--preload", join(import.meta.dir, "hurried-clock.ts")),
  );
  await terminal.sees("────");
  terminal.send("/loop 1m check");
  await Promise.race([finished.promise, terminal.process.exited]);
  if (runs < RUNS) throw new Error(`Chanto ended after ${runs} runs.\n${terminal.screen}`);
}

for (const measure of [agents, loop]) if (!Bun.argv[2] || Bun.argv[2] === measure.name) await measure();
