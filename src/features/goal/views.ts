import { oneLine } from "../../platform/text.ts";
import type { View } from "../../protocol/view.ts";
import { ago } from "../../view/format.ts";
import type { Check } from "../verify/detect.ts";
import type { CheckRun } from "../verify/run.ts";
import type { Contract } from "./criteria.ts";
import { type Goal, score, stateOf } from "./record.ts";

const AIM_COLUMNS = 60;

export const STATUS_WORDS: Record<CheckRun["status"], string> = {
  passed: "✓ passes",
  failed: "✗ fails",
  "timed-out": "✗ timed out",
  "no-tests": "✗ ran no tests",
};

/** Every command and script in full, each with a note on how it stands. */
export function contractView(
  { criteria, files, guarded }: Contract,
  notes: string[] = [],
  project: Check[] = [],
): View {
  const checks = criteria.map(({ title, check }, index) =>
    [`${index + 1}. ${oneLine(title, 200)}${notes[index] ? ` · ${notes[index]}` : ""}`, indented(`$ ${check}`)].join(
      "\n",
    ),
  );
  const scripts = Object.entries(files).map(([name, text]) => `checks/${name}\n${indented(text)}`);
  const views: View[] = [checks.join("\n"), ...scripts].map((text) => ({ kind: "text", text }));
  if (guarded.length > 0) views.push({ kind: "text", text: `Locked with them: ${guarded.join(", ")}`, tone: "dim" });
  if (project.length > 0)
    views.push({
      kind: "text",
      text: `Must not get worse: ${project.map(({ command }) => command).join(", ")}`,
      tone: "dim",
    });
  return { kind: "group", views };
}

export function indented(text: string): string {
  return text.trimEnd().replace(/^/gm, "   ");
}

export function goalTable(all: Goal[]): View {
  const rows = all.map((goal) => [
    goal.id,
    stateOf(goal),
    goal.contract ? score(goal) : "",
    ago(Date.now() - goal.created),
    oneLine(goal.aim, AIM_COLUMNS),
  ]);
  return { kind: "table", columns: ["Id", "State", "Passing", "Started", "Aim"], rows };
}

export function statusView(goal: Goal): View {
  const { id, aim, contract, latest, iteration, reason } = goal;
  const rows = (contract?.criteria ?? []).map(({ title }, index) => [
    STATUS_WORDS[latest[index]?.status ?? "failed"],
    title,
  ]);
  const stage = contract ? `${score(goal)} · iteration ${iteration}` : "no criteria yet";
  const views: View[] = [{ kind: "text", text: `◎ ${goal.kind} ${id} · ${stateOf(goal)} · ${stage}\n${aim}` }];
  if (rows.length > 0) views.push({ kind: "table", rows });
  if (reason) views.push({ kind: "text", text: reason, tone: "warning" });
  return { kind: "group", views };
}
