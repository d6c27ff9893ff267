import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "../../src/features/runs/record.ts";
import { namesIn } from "../../src/platform/disk.ts";
import { App, type AppOptions, call, eventually, type Reply } from "../support/index.ts";

export const write = (file_path: string, content: string): Reply => call("Write", { file_path, content });

export function isAlive(pid: number | undefined): boolean {
  return /^[^Z]/.test(
    Bun.spawnSync(["ps", "-o", "stat=", "-p", `${pid}`])
      .stdout.toString()
      .trim(),
  );
}

/** A repository whose workers end with the test. `background` is the text of that table. */
export class RunsApp extends App {
  constructor({ background = "verify = false", config = "", ...options }: AppOptions & { background?: string } = {}) {
    const own = typeof config === "string" ? () => config : config;
    super({
      git: true,
      files: { "a.txt": "one\n" },
      ...options,
      config: (server) => `${own(server)}\n[background]\n${background}\n`,
    });
    this.owned.defer(async () => {
      for (const { pid } of this.runs) if (pid && isAlive(pid)) process.kill(pid, "SIGTERM");
      await eventually(() => !this.runs.some(({ pid }) => isAlive(pid)));
    });
  }

  get runs(): Run[] {
    const ids = namesIn(join(this.chantoHome, "runs")).filter((name) => /^[0-9a-f]{8}$/.test(name));
    return ids
      .filter((id) => readdirSync(join(this.chantoHome, "runs", id)).includes("run.json"))
      .map((id) => this.record(id));
  }

  record(id: string): Run {
    return JSON.parse(readFileSync(join(this.chantoHome, "runs", id, "run.json"), "utf8"));
  }

  /** Starts a run and gives its id. */
  async background(task: string, ...flags: string[]): Promise<string> {
    const { stdout, stderr } = await this.run(["run", "--bg", ...flags, task]);
    const id = /chanto attach (\w+)/.exec(stdout)?.[1];
    if (!id) throw new Error(stdout + stderr);
    return id;
  }

  /** Waits for a state, and for the worker to be gone if that is an end. */
  reaches(id: string, state: Run["state"]): Promise<Run> {
    const goesOn = ["queued", "running", "needs-input"].includes(state);
    return eventually(
      () => {
        const run = this.record(id);
        return run.state === state && (goesOn || !isAlive(run.pid)) ? run : undefined;
      },
      () =>
        `${state}: ${JSON.stringify(this.record(id))} ${readFileSync(join(this.chantoHome, "runs", id, "worker.log"))}`,
    );
  }

  async says(...args: string[]): Promise<string> {
    const { stdout, stderr } = await this.run(args);
    return stdout + stderr;
  }
}
