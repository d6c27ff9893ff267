import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Job } from "../../workspace/shell/job.ts";

/** The commands that a session no longer waits for. */
export class BackgroundJobs {
  readonly all = new Map<string, Job>();
  /** For each foreground command, what ends the wait for it. */
  readonly foreground = new Set<() => void>();
  /** Jobs that have ended without the model hearing of it. */
  readonly unreported = new Set<Job>();
  /** Stops a subagent, and says how that went. Resolves to nothing if `name` is not one of `parent`'s. */
  stopAgent?: (parent: Agent, name: string) => Promise<string | undefined>;

  constructor(private readonly runtime: Runtime) {}

  add(job: Job): void {
    this.all.set(job.id, job);
    this.show();
    void job.exited.then(() => {
      this.unreported.add(job);
      this.show();
    });
  }

  get(id: string): Job {
    const job = this.all.get(id);
    if (job) return job;
    const ids = [...this.all.keys()].join(", ");
    throw new Failure(`There is no background job ${id}.`, {
      fix: ids ? `The jobs are: ${ids}.` : "None has been started since Chanto was launched.",
    });
  }

  moveForeground(): void {
    for (const stopWaiting of this.foreground) stopWaiting();
  }

  private show(): void {
    const running = [...this.all.values()].filter((job) => job.running);
    this.runtime.setStatus({ jobs: running.map(({ id, label, startedAt }) => ({ id, label, startedAt })) });
  }
}

export function backgroundJobs(runtime: Runtime): BackgroundJobs {
  return new BackgroundJobs(runtime);
}

/** "Build the release · bash_6", or the bare id of an unknown job. */
export function jobLabel(agent: Agent, id: string): string {
  const job = agent.runtime.use(backgroundJobs).all.get(id);
  return job ? `${job.label} · ${id}` : id;
}
