import type { Agent } from "../../agent/agent.ts";
import type { ToolOutput } from "../../agent/tool.ts";
import { waitFor } from "../../platform/process.ts";
import { clipMiddle, oneLine } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Job } from "../../workspace/shell/job.ts";
import { joinLines, MAX_OUTPUT_BYTES, type Watcher } from "./foreground.ts";
import { backgroundJobs } from "./jobs.ts";
import { shells } from "./shells.ts";

const PREVIEW_LINES = 3;
const PREVIEW_COLUMNS = 160;
/** A job's last words and its exit come close together, and one result should hold both. */
const SETTLE_MS = 50;

/** Reads a background job's new output, first waiting up to `waitSecs` for there to be some. */
export async function pollJob(
  id: string,
  filter: string | undefined,
  waitSecs: number,
  watcher: Watcher,
): Promise<ToolOutput> {
  const { agent, signal } = watcher;
  const job = agent.runtime.use(backgroundJobs).get(id);
  const pattern = filter ? compile(filter) : undefined;
  const maxBytes = Math.min(watcher.maxBytes, MAX_OUTPUT_BYTES);
  const read = (): string => (pattern ? job.output.readMatching(pattern) : job.output.read(maxBytes / 2));

  let text = read();
  if (!text.trim() && job.running && waitSecs > 0) {
    watcher.progress(`Waiting for new output (up to ${waitSecs}s)`);
    const deadline = performance.now() + waitSecs * 1000;
    while (!text.trim() && job.running && !signal.aborted && performance.now() < deadline) {
      await waitFor(job.changed(), deadline - performance.now(), signal);
      text = read();
    }
    await waitFor(job.exited, SETTLE_MS, signal);
    text = pattern ? joinLines(text, read()) : text + read();
  }
  const quiet = `no new ${pattern ? "matching " : ""}output`;
  const result = report(agent, job, clipMiddle(text.trimEnd(), watcher.maxBytes), quiet);
  const explanation = await agent.runtime.use(shells).confinementOf(job)?.explain(text, result.isError, signal);
  return { ...result, content: joinLines(result.content, explanation) };
}

export async function stopJob(id: string, { agent, maxBytes }: Watcher): Promise<ToolOutput> {
  const jobs = agent.runtime.use(backgroundJobs);
  const stopped = await jobs.stopAgent?.(agent, id);
  if (stopped) return { content: stopped };
  const job = jobs.get(id);
  await job.kill();
  const text = job.output.read(Math.min(maxBytes, MAX_OUTPUT_BYTES)).trimEnd();
  return { ...report(agent, job, text), isError: false };
}

function report(
  agent: Agent,
  job: Job,
  stdout: string,
  quiet?: string,
): ToolOutput & { content: string; isError: boolean } {
  agent.runtime.use(backgroundJobs).unreported.delete(job);
  const { id, command, outcome, running, stopped } = job;
  const exitCode = stopped ? undefined : job.exitCode;
  const summary = stdout || !quiet ? outcome : `${outcome} · ${quiet}`;
  const recent = stdout
    .split("\n")
    .filter((line) => line.trim())
    .slice(-PREVIEW_LINES);
  const status = running ? "running" : stopped ? "killed" : exitCode === 0 ? "completed" : "failed";
  return {
    content: joinLines(stdout, `[${id}: ${summary}]`),
    isError: status === "failed",
    display: {
      summary,
      exitCode,
      view: { kind: "text", text: recent.map((line) => oneLine(line, PREVIEW_COLUMNS)).join("\n") },
      data: { shellId: id, command, status, exitCode: exitCode ?? null, stdout, stderr: "" },
    },
  };
}

function compile(filter: string): RegExp {
  try {
    return new RegExp(filter.replace(/^\(\?i\)/, ""), filter.startsWith("(?i)") ? "i" : "");
  } catch (error) {
    throw new Failure(`The filter cannot be used. ${(error as Error).message}`, {
      fix: "Correct it, or leave it out.",
    });
  }
}
