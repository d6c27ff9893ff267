import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ModelServer } from "../../test/support/model-server.ts";
import { Scratch, type ScratchOptions, writeFiles } from "../../test/support/scratch.ts";
import type { ModelRequest, Reply } from "../../test/support/script.ts";
import type { Agent } from "./agents.ts";
import { processesOf, stop } from "./processes.ts";

export type Racer = Agent & { executable: string };

export interface Run {
  /** By `performance.now()`. */
  startedAt: number;
  wallMs: number;
  /** One for each step of the script. */
  requests: ModelRequest[];
  /** Only where it was asked for. */
  peakMb: number;
}

export const PROMPT = "Do the task";
const LAST_WORDS = "All done.";
const LONGEST_RUN_MS = 900_000;
/** So small that no agent compacts. */
const USAGE = { input: 2000, output: 20 };

/** One agent with a home, a project and a scripted model of its own. */
export class Lane extends Scratch {
  readonly server: ModelServer;

  constructor(
    readonly agent: Racer,
    { files, otherProjects = [] }: Pick<ScratchOptions, "files"> & { otherProjects?: string[] } = {},
  ) {
    super({ files: { "README.md": "# Shop\n", ...files }, git: true });
    this.server = new ModelServer({ wire: agent.wire, untooled: "A title", warming: ".", lenient: true });
    const { homeFiles, env } = agent.setUp(this.server, [this.project, ...otherProjects]);
    writeFiles(this.home, homeFiles);
    Object.assign(this.env, env);
  }

  /** Replaces the script, and returns the list that gets the request for each of its steps. */
  play(replies: Reply[]): ModelRequest[] {
    const requests: ModelRequest[] = [];
    const steps = replies.map((reply) => (request: ModelRequest) => {
      // Hundreds of whole histories would keep this process's garbage collector busy beside the agent.
      if (requests.length > 1) Object.assign(requests.at(-1) ?? {}, { raw: "", body: {}, messages: [], results: [] });
      requests.push(request);
      return { ...reply, usage: USAGE };
    });
    this.server.requests.length = 0;
    this.server.script.splice(0, Infinity, ...steps);
    return requests;
  }

  /** Runs a command to its end, and throws unless it succeeds. */
  async execute(command: string[], cwd = this.project): Promise<{ startedAt: number; wallMs: number; output: string }> {
    const startedAt = performance.now();
    const child = Bun.spawn(command, {
      cwd,
      env: this.env,
      stdio: ["ignore", "pipe", "pipe"],
      timeout: LONGEST_RUN_MS,
    });
    const reading = Promise.all([child.stdout.text(), child.stderr.text()]);
    const code = await child.exited;
    const wallMs = performance.now() - startedAt;
    this.stopProcesses();
    const output = (await reading).join("");
    if (code !== 0) throw new Error(`exit code ${code}: ${output.slice(-400)}`);
    return { startedAt, wallMs, output };
  }

  /** One headless turn: these replies, then the last words. Throws unless the agent went through them all. */
  async turn(replies: Reply[], options: { args?: string[]; cwd?: string; weigh?: boolean } = {}): Promise<Run> {
    const { args = this.agent.headless, cwd, weigh } = options;
    const requests = this.play([...replies, { text: LAST_WORDS }]);
    // A direct child's peak would include this process's own, which Linux carries across exec.
    const peakFile = join(this.root, "peak");
    const scale = weigh ? ["time", "--format=%M", `--output=${peakFile}`] : [];
    const { output, ...times } = await this.execute([...scale, this.agent.executable, ...args, PROMPT], cwd);
    if (!output.includes(LAST_WORDS)) throw new Error(`stopped at step ${requests.length}: ${output.slice(-400)}`);
    return { ...times, requests, peakMb: weigh ? Number(readFileSync(peakFile, "utf8")) / 1024 : Number.NaN };
  }

  /** Nothing that a run leaves behind may use the CPU during the next. */
  stopProcesses(): void {
    for (const pid of processesOf(this.home)) stop(pid);
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    this.stopProcesses();
    await this.server[Symbol.asyncDispose]();
    await super[Symbol.asyncDispose]();
  }
}
