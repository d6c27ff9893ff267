import { basename } from "node:path";
import { projectGit } from "../../platform/git.ts";
import { withTilde } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import type { View } from "../../protocol/view.ts";
import { ago, duration } from "../../view/format.ts";
import { costText } from "../../view/money.ts";
import { isActive, type Run } from "./record.ts";

const TASK_COLUMNS = 60;

export function started({ id, worktree }: Run): string {
  return `Started run ${id} on the branch ${worktree.branch}.\nFollow it with: chanto attach ${id}`;
}

export function stateOf({ state, verdict, tip, applied }: Run): string {
  return [state, verdict, applied && applied === tip && "applied"].filter(Boolean).join(", ");
}

function hasNewWork({ tip, applied, worktree }: Run): boolean {
  return tip !== undefined && tip !== (applied ?? worktree.base);
}

/** What the user would do next. */
function nextSteps(run: Run): string[] {
  const { id, state } = run;
  if (isActive(run)) return [`${state === "needs-input" ? "Answer" : "Follow"} it with: chanto attach ${id}`];
  return [
    ...(state === "done" ? [] : [`Carry on with: chanto runs resume ${id}`]),
    ...(hasNewWork(run) ? [`Take its changes with: chanto runs apply ${id}`] : []),
  ];
}

/** Nothing but the runner brings a run back by itself. */
export function interruptedNote(runs: Run[]): string | undefined {
  const ids = runs.filter(({ state }) => state === "interrupted").map(({ id }) => id);
  if (ids.length === 0) return undefined;
  const commands = ids.map((id) => `  chanto runs resume ${id}`);
  return ["An interrupted run keeps its work and waits. Carry on with:", ...commands].join("\n");
}

export function summary(run: Run): string {
  return [`Run ${run.id}: ${stateOf(run)}.`, run.problem ?? [], nextSteps(run)].flat().join("\n");
}

export function runTable(runs: Run[]): View {
  return {
    kind: "table",
    columns: ["Run", "State", "Started", "Project", "Task"],
    rows: runs.map((run) => [
      run.id,
      stateOf(run),
      ago(Date.now() - run.created),
      basename(run.worktree.root),
      oneLine(run.label ? `${run.label}: ${run.task}` : run.task, TASK_COLUMNS),
    ]),
  };
}

export async function runDetails(run: Run): Promise<View> {
  const { id, task, worktree, spend, tip, report } = run;
  const facts = {
    State: stateOf(run),
    Task: oneLine(task, 5 * TASK_COLUMNS),
    Asks: run.question,
    Why: run.problem,
    Checks: run.checks,
    Project: withTilde(worktree.root),
    Branch: worktree.branch,
    Worktree: withTilde(worktree.path),
    Worked: duration(run.workedMs),
    Cost: costText(spend),
    Review: tip && tip !== worktree.base && `git diff ${worktree.base.slice(0, 12)} ${worktree.branch}`,
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const stat =
    tip && (await projectGit(worktree.root, ["diff-tree", "-r", "--stat", worktree.base, tip]).catch(() => undefined));
  const texts = [stat === "" ? "It changed no files." : stat?.trimEnd(), nextSteps(run).join("\n")];
  return {
    kind: "group",
    views: [
      { kind: "table", title: `Run ${id}`, rows },
      ...(report ? [{ kind: "markdown", text: report } as const] : []),
      ...texts.flatMap((text): View[] => (text ? [{ kind: "text", text }] : [])),
    ],
  };
}
