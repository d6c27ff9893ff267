import type { Agent } from "../../agent/agent.ts";
import type { ToolOutput } from "../../agent/tool.ts";
import { waitFor } from "../../platform/process.ts";
import type { Job } from "../../workspace/shell/job.ts";
import type { Output } from "../../workspace/shell/output.ts";
import { followFolder, startingFolder } from "./folder.ts";
import { backgroundJobs } from "./jobs.ts";
import { type CommandRequest, shells } from "./shells.ts";

const PROGRESS_MS = 100;
const TAIL_LENGTH = 2000;
const TAIL_LINES = 10;
/** Long output is mostly noise, and the rest is in a file. */
export const MAX_OUTPUT_BYTES = 30_000;

export interface Watcher {
  agent: Agent;
  signal: AbortSignal;
  maxBytes: number;
  progress(tail: string, output?: Output): void;
}

export interface ForegroundRequest extends Omit<CommandRequest, "cwd"> {
  /** After this long the command goes on in the background. With 0 it starts there. */
  timeoutMs?: number;
}

/** Runs a command in the current folder until it ends, is interrupted or moves to the background. */
export async function runInForeground(request: ForegroundRequest, watcher: Watcher): Promise<ToolOutput> {
  const { agent, signal } = watcher;
  const session = agent.runtime.use(shells);
  const jobs = agent.runtime.use(backgroundJobs);
  const cwd = startingFolder(agent);
  const job = await session.start(agent, { ...request, cwd }, signal);

  const moved = Promise.withResolvers<void>();
  jobs.foreground.add(moved.resolve);
  const timer = showProgress(job, watcher);
  const ending =
    request.timeoutMs === 0
      ? "done"
      : await waitFor(Promise.race([job.exited, moved.promise]), request.timeoutMs, signal);
  clearInterval(timer);
  jobs.foreground.delete(moved.resolve);
  if (ending === "abort") await job.kill();

  const stdout = job.output.read(Math.min(watcher.maxBytes, MAX_OUTPUT_BYTES)).trimEnd();
  const data = { stdout, stderr: "", interrupted: job.stopped, isImage: false };
  if (job.running) {
    jobs.add(job);
    const why = ending === "timeout" ? `Not finished after ${(request.timeoutMs ?? 0) / 1000} s. ` : "";
    const note = `${why}Running in the background as ${job.id}: read it with BashOutput, stop it with KillShell.`;
    return {
      content: joinLines(stdout, note),
      display: { summary: `In the background · ${job.id}`, data: { ...data, backgroundTaskId: job.id } },
    };
  }

  const { exitCode, stopped } = job;
  const verdict = stopped ? "The user interrupted this command." : exitCode !== 0 && `Exit code ${exitCode}`;
  const confinement = session.confinementOf(job);
  const reverted = confinement?.revert();
  const explanation = await confinement?.explain(stdout, exitCode !== 0, signal);
  const move = followFolder(agent, cwd, job.finalFolder);
  return {
    content: joinLines(stdout, verdict, reverted, explanation, move) || "(no output)",
    isError: stopped || exitCode !== 0 || reverted !== undefined,
    display: { summary: reverted ? "Blocked by the sandbox" : job.outcome, exitCode, data },
  };
}

export function joinLines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

function showProgress(job: Job, { progress }: Watcher): Timer {
  let shown = "";
  return setInterval(() => {
    const tail = job.output.peek(TAIL_LENGTH).trimEnd().split("\n").slice(-TAIL_LINES).join("\n");
    if (tail !== shown) progress(tail, job.output);
    shown = tail;
  }, PROGRESS_MS);
}
