import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { backgroundJobs } from "../../tools/shell/jobs.ts";
import { clock } from "../../view/format.ts";
import { roster } from "./roster.ts";

export const tasksCommand: Command = {
  name: "tasks",
  args: "[stop <id>]",
  summary: "List or stop subagents and background commands",
  duringTurn: true,
  async run({ agent: { runtime }, words: [verb, id], show }) {
    const team = runtime.use(roster);
    if (verb !== undefined) {
      if (verb !== "stop" || !id)
        throw new Failure("Say what to stop.", { fix: "Use /tasks stop <id>, with an id from /tasks." });
      await (runtime.use(backgroundJobs).all.get(id)?.kill() ?? team.stop(id));
      return show(`Stopped ${id}.`);
    }
    const since = (time: number): string => clock(Date.now() - time);
    const rows = [
      ...team.members.map(({ name, assignment, row, running }) => [
        name,
        assignment.definition.name,
        row?.state ?? "ended",
        running && row ? since(row.startedAt) : "",
        row?.activity ?? assignment.description,
      ]),
      ...runtime.status.jobs.map((job) => [job.id, "command", "running", since(job.startedAt), job.label]),
    ];
    show(
      rows.length > 0
        ? { kind: "table", columns: ["Id", "Type", "State", "Time", "Doing"], rows }
        : "Nothing is running in the background.",
    );
  },
};
