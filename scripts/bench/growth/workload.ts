import { join } from "node:path";
import type { App, AppOptions, Running, Step } from "../../../test/support/index.ts";

export interface Input {
  count: number;
  /** About `count` characters where that is the unit, and otherwise 10,000. */
  text: string;
}

export interface Cost {
  wallMs: number;
  /** Of the whole process and the children that it waited for. */
  cpuMs: number;
}

export interface Workload {
  name: string;
  size: [usual: number, unit: string];
  /** The clock would only show the model's pace. */
  countsCpu?: boolean;
  options?(input: Input): AppOptions;
  /** Once for each size, off the clock. */
  prepare?(app: App, input: Input): unknown;
  /** One run. Throws unless the job was done. */
  run(app: App, input: Input): Promise<Cost>;
}

export const DONE = "All done.";
/** So large that nothing is compacted unasked. */
export const ENDLESS = { window: 100_000_000 };

export function mustHold(text: string, wanted: string): void {
  if (!text.includes(wanted)) throw new Error(`"${wanted.slice(-200)}" is missing from: ${text.slice(-500)}`);
}

/** From the spawn to the exit, which must be a success. `work` talks to it meanwhile. */
export async function timed(
  app: App,
  args: string[],
  work?: (running: Running) => unknown,
): Promise<Cost & { output: string }> {
  const startedAt = performance.now();
  const running = app.start(args);
  await work?.(running);
  const { code, stdout, stderr } = await running.end();
  const wallMs = performance.now() - startedAt;
  if (code !== 0) throw new Error(`Exit code ${code}: ${stdout.slice(-300)}${stderr.slice(-300)}`);
  return { wallMs, cpuMs: running.cpuMs(), output: stdout };
}

export async function prints(app: App, args: string[], wanted: string): Promise<Cost & { output: string }> {
  const cost = await timed(app, args);
  mustHold(cost.output, wanted);
  return cost;
}

export function play(app: App, ...steps: Step[]): void {
  app.server.script.splice(0, Infinity, ...steps);
}

/** A headless turn of these steps, whose last tool result must hold `wanted`. */
export async function turn(app: App, steps: Step[], wanted: string, ...flags: string[]): Promise<Cost> {
  play(app, ...steps, DONE);
  const cost = await prints(app, ["-p", "Do the task", ...flags], DONE);
  const failed = app.server.last.results.find(({ isError }) => isError);
  if (failed) throw new Error(failed.text.slice(0, 500));
  mustHold(app.server.last.lastResult, wanted);
  return cost;
}

/** Saves this many small sessions, or one of this many exchanges, each with a tool's result of `text`. */
export function seed(app: App, shape: "many" | "exchanges", { count, text }: Input): void {
  const command = [process.execPath, join(import.meta.dir, "../seed.ts"), shape, String(count), text];
  const { success, stderr } = Bun.spawnSync(command, { cwd: app.project, env: app.env });
  if (!success) throw new Error(String(stderr));
}
