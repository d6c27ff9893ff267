/** Times dist/chanto on very many and very large sessions. Usage: bun scripts/bench/sessions.ts [list] [resume] [share] */

import { Terminal } from "../../test/support/terminal.ts";
import { buildIfStale, EXECUTABLE } from "../build.ts";
import { chanto } from "./agents.ts";
import { Lane } from "./lane.ts";

const RUNS = 5;

/** A lane that holds this many small sessions, or one of this many megabytes. */
async function laneWith(shape: "many" | "long" | "compacted", size: number): Promise<Lane> {
  const lane = new Lane({ ...chanto, executable: EXECUTABLE });
  await lane.execute([process.execPath, `${import.meta.dir}/seed.ts`, shape, String(size)]);
  return lane;
}

async function report(label: string, sample: () => Promise<number>, runs = RUNS): Promise<void> {
  let best = Infinity;
  for (let run = 0; run < runs; run++) best = Math.min(best, await sample());
  console.log(`| ${label} | ${best.toFixed(0)} |`);
}

const timeOf = async (lane: Lane, ...args: string[]): Promise<number> =>
  (await lane.execute([EXECUTABLE, ...args])).wallMs;

/** From the spawn, or from typing `command`, until the screen shows `text`. */
async function timeOnScreen(lane: Lane, args: string[], text: string, command?: string): Promise<number> {
  let start = performance.now();
  await using terminal = new Terminal([EXECUTABLE, ...args], { cwd: lane.project, env: lane.env });
  if (command) {
    await terminal.sees("────");
    terminal.type(command);
    await terminal.sees("Continue a saved session");
    start = performance.now();
    terminal.press("enter");
  }
  await terminal.sees(text);
  return performance.now() - start;
}

const WORKLOADS: Record<string, () => Promise<void>> = {
  async list() {
    await using empty = await laneWith("many", 1);
    await report("`chanto sessions`, one session", () => timeOf(empty, "sessions"));
    await using lane = await laneWith("many", 10_000);
    await report("The same, 10,000 sessions", () => timeOf(lane, "sessions"));
    await report("Searching them for a rare word", () => timeOf(lane, "sessions", "--search", "module77x"));
    await report("For words in all of them", () => timeOf(lane, "sessions", "--search", "total right"));
    await report("The `/resume` picker on them", () => timeOnScreen(lane, [], "Resume a session", "/resume"));
  },

  async resume() {
    for (const [label, shape] of [
      ["compacted near its end", "compacted"],
      ["never compacted", "long"],
    ] as const) {
      await using lane = await laneWith(shape, 100);
      await report(`100 MB, ${label}: to the TUI's last answer`, () => timeOnScreen(lane, ["-c"], "module-1x is"));
      await report("The same: to the first request", async () => {
        const startedAt = performance.now();
        const { promise, resolve } = Promise.withResolvers<number>();
        using server = Bun.serve({
          hostname: "127.0.0.1",
          port: 0,
          maxRequestBodySize: 1e9,
          fetch({ method }) {
            if (method !== "POST") return Response.json({ data: [{ id: "scripted", context_length: 1e6 }] });
            resolve(performance.now());
            return new Promise<Response>(() => {});
          },
        });
        const flags = ["-c", "-p", "Go on", "--base-url", `${server.url}v1`];
        const child = Bun.spawn([EXECUTABLE, ...flags], { cwd: lane.project, env: lane.env, stdin: "ignore" });
        const arrived = await Promise.race([promise, child.exited.then(() => Number.NaN)]);
        child.kill("SIGKILL");
        await child.exited;
        return arrived - startedAt;
      });
    }
  },

  async share() {
    for (const megabytes of [1, 10, 100]) {
      await using lane = await laneWith("long", megabytes);
      const page = (await lane.execute([EXECUTABLE, "share"])).output.trim();
      await report(`Sharing ${megabytes} MB`, () => timeOf(lane, "share"), 1);
      await report("Importing that page", () => timeOf(lane, "import-session", page), 1);
    }
  },
};

buildIfStale();
console.log("| Workload | Best, ms |\n| --- | --- |");
const names = process.argv.slice(2);
for (const [name, run] of Object.entries(WORKLOADS)) if (names.length === 0 || names.includes(name)) await run();
