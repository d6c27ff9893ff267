import type { ToolContext, ToolOutput } from "../../agent/tool.ts";
import { waitFor } from "../../platform/process.ts";
import { startingFolder } from "../../tools/shell/folder.ts";
import { joinLines } from "../../tools/shell/foreground.ts";
import { backgroundJobs } from "../../tools/shell/jobs.ts";
import { shells } from "../../tools/shell/shells.ts";
import { clock } from "../../view/format.ts";
import type { Job } from "../../workspace/shell/job.ts";
import { monitors } from "./monitors.ts";

export interface MonitorRequest {
  command: string;
  description?: string;
  timeout_ms?: number;
}

const DEFAULT_TIMEOUT_MS = 5 * 60_000;
const MAX_TIMEOUT_MS = 30 * 60_000;
const MAX_PRINT_TIMEOUT_MS = 10 * 60_000;
/** Lines this close together belong together. */
const GATHER_MS = 200;
const MESSAGE_BYTES = 4000;
/** Each message may cost a request, so a monitor that passes either limit is stopped. */
const MAX_MESSAGES = 100;
const MAX_TOTAL_BYTES = 40_000;

export async function startMonitor(request: MonitorRequest, { agent, signal }: ToolContext): Promise<ToolOutput> {
  const { command, description, timeout_ms = 0 } = request;
  const { runtime } = agent;
  const longest = runtime.config.launch.frontend === "print" ? MAX_PRINT_TIMEOUT_MS : MAX_TIMEOUT_MS;
  const timeoutMs = timeout_ms > 0 ? Math.min(timeout_ms, longest) : DEFAULT_TIMEOUT_MS;
  const job = await runtime.use(shells).start(agent, { command, description, cwd: startingFolder(agent) }, signal);
  const jobs = runtime.use(backgroundJobs);
  const all = agent.use(monitors);
  const monitor = new Monitor(job, timeoutMs);
  jobs.add(job);
  all.active.add(monitor);
  void job.exited.then(() => monitor.stoppedByOthers || jobs.unreported.delete(job));
  void monitor.watch(() => all.changed());
  return {
    content: `Monitoring as ${job.id} for up to ${clock(timeoutMs)}. Its lines will reach you: do not poll. KillShell stops it.`,
    display: {
      summary: `Monitoring · ${job.id}`,
      view: { kind: "text", text: "" },
      data: { taskId: job.id, timeoutMs },
    },
  };
}

/** A background command whose lines are for the model. They wait in the job's output, which is bounded. */
export class Monitor {
  /** It has ended, and has nothing more to tell. */
  finished = false;
  private unfinishedLine = "";
  private messages = 0;
  private bytes = 0;
  private stopReason?: string;

  constructor(
    readonly job: Job,
    private readonly timeoutMs: number,
  ) {}

  get stoppedByOthers(): boolean {
    return this.job.stopped && !this.stopReason;
  }

  async watch(onChange: () => void): Promise<void> {
    const { job, timeoutMs } = this;
    const timer = setTimeout(() => this.stop(`Timed out after ${clock(timeoutMs)}`), timeoutMs);
    do {
      await job.changed();
      await waitFor(job.exited, GATHER_MS);
      onChange();
    } while (job.running);
    clearTimeout(timer);
  }

  /** The whole lines since the last call, and how it ended if it has. */
  take(): string | undefined {
    const { job } = this;
    this.finished = !job.running;
    if (this.stoppedByOthers) return undefined;
    const text = this.unfinishedLine + job.output.read(MESSAGE_BYTES);
    const cut = this.finished || text.length > MESSAGE_BYTES ? text.length : text.lastIndexOf("\n") + 1;
    this.unfinishedLine = text.slice(cut);
    const lines = text.slice(0, cut).trimEnd();
    if (!lines && !this.finished) return undefined;
    this.bytes += Buffer.byteLength(lines);
    if (++this.messages >= MAX_MESSAGES || this.bytes >= MAX_TOTAL_BYTES)
      this.stop("Stopped for printing too much; filter its output to the lines that matter");
    const ending = this.finished && `[Ended: ${this.stopReason ?? job.outcome}]`;
    return joinLines(`Monitor ${job.id} (${job.label}):`, lines, ending);
  }

  private stop(reason: string): void {
    if (!this.job.running) return;
    this.stopReason ??= reason;
    void this.job.kill();
  }
}
