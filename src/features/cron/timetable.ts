import { systemClock } from "../../platform/clock.ts";
import { cronSchedule } from "../../platform/schedule.ts";
import { oneLine, plural } from "../../platform/text.ts";
import { toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Session } from "../../session/session.ts";
import { timeOfDay } from "../../view/format.ts";
import { LIFETIME_MS, untilDue } from "../loop/due.ts";

export interface TaskRequest {
  cron: string;
  prompt: string;
  recurring?: boolean;
}

interface Task extends TaskRequest {
  id: string;
  nextAt: number;
  cancelled: AbortController;
}

const MAX_TASKS = 50;
const PROMPT_COLUMNS = 200;

/** The prompts that the model has scheduled. Each method's text is for the model and the user alike. */
export class Timetable {
  private readonly tasks = new Map<string, Task>();
  private created = 0;

  constructor(private readonly session: Session) {}

  get size(): number {
    return this.tasks.size;
  }

  /** Says when the task would run. Throws if it could not be added. */
  check(request: TaskRequest): string {
    return timing(request, this.firstRun(request));
  }

  add(request: TaskRequest): string {
    const nextAt = this.firstRun(request);
    const task: Task = { ...request, nextAt, id: `cron_${++this.created}`, cancelled: new AbortController() };
    this.tasks.set(task.id, task);
    void this.keep(task);
    return `Scheduled ${task.id}. ${timing(task, nextAt)}`;
  }

  list(): string {
    const rows = [...this.tasks.values()].map(
      (task) => `${task.id}: ${timing(task, task.nextAt)} ${oneLine(task.prompt, PROMPT_COLUMNS)}`,
    );
    return rows.join("\n") || "Nothing is scheduled.";
  }

  remove(id: string): string {
    const task = this.tasks.get(id);
    if (!task) throw new Failure(`There is no scheduled task ${id}.`, { fix: "CronList has their ids." });
    task.cancelled.abort();
    this.tasks.delete(id);
    return `Cancelled ${id}.`;
  }

  clear(): void {
    const { size, session } = this;
    const { runtime } = session;
    for (const id of this.tasks.keys()) this.remove(id);
    if (size > 0 && !runtime.closing.signal.aborted)
      runtime.notify("warning", `Cancelled ${plural(size, "scheduled task")}.`);
  }

  private firstRun({ cron, prompt }: TaskRequest): number {
    if (/^\s*[!/#]/.test(prompt))
      throw new Failure("A scheduled prompt cannot start with !, / or #.", { fix: "Say in plain words what to do." });
    if (this.tasks.size >= MAX_TASKS)
      throw new Failure(`A session holds at most ${MAX_TASKS} scheduled tasks.`, {
        fix: "Cancel one with CronDelete.",
      });
    const time = cronSchedule(cron)(systemClock.now());
    if (time === undefined) throw new Failure(`${cron} matches no date.`);
    return time;
  }

  private async keep(task: Task): Promise<void> {
    const { session } = this;
    const { id, prompt, recurring = true, cancelled } = task;
    const schedule = cronSchedule(task.cron);
    const endsAt = systemClock.now() + LIFETIME_MS;
    while (await untilDue(session.runtime, task.nextAt, cancelled.signal)) {
      const due = task.nextAt;
      const now = systemClock.now();
      const next = recurring && now < endsAt ? schedule(now) : undefined;
      task.nextAt = next ?? due;
      const heading = `Scheduled task ${id}${recurring && next === undefined ? ", last run" : ""}`;
      const { outcome } = await session.submit({
        content: toBlocks(`${heading}: ${prompt}`),
        automatic: true,
        literal: true,
        delivery: "turn",
      });
      // It was queued behind another, and has not had its run.
      if (outcome === "withdrawn") task.nextAt = due;
      else if (next === undefined) return void this.tasks.delete(id);
    }
  }
}

function timing({ cron, recurring = true }: TaskRequest, nextAt: number): string {
  const time = timeOfDay(nextAt, systemClock.now());
  return recurring ? `Repeats on "${cron}" for 7 days, next at ${time}.` : `Runs once, at ${time}.`;
}
