import type { Agent } from "../../agent/agent.ts";
import { withTilde } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import type { Verdict } from "../../protocol/turn.ts";
import { addSpend, NO_SPEND } from "../../protocol/usage.ts";
import { notVerified } from "../../protocol/verdict.ts";
import type { View } from "../../protocol/view.ts";
import { ago } from "../../view/format.ts";
import { costText, dollars } from "../../view/money.ts";
import { branchTip } from "../../workspace/worktrees.ts";
import { writeFile } from "../goal/files.ts";
import { code, markdownTable, plain } from "../goal/markdown.ts";
import { passes } from "../goal/record.ts";
import { evidence, outcomeOf, typedAs } from "../goal/report.ts";
import { reviewSection } from "../goal/review-list.ts";
import { STATUS_WORDS } from "../goal/views.ts";
import { changesBetween } from "./branch.ts";
import { runsOf } from "./members.ts";
import { type Member, mergedCount, stateOf, type Team, teams } from "./record.ts";

export function verdictOf(team: Team): Verdict {
  const { members, checks: runs = [], branch } = team;
  const checks = runs.map(outcomeOf);
  const isWhole = members.every(({ state }) => state === "merged");
  const results = runs.map(({ command, status }) => `${command} ${STATUS_WORDS[status].slice(2)}`);
  const facts = `${mergedCount(team)} sub-tasks merged, ${results.join(", ") || "no check ran"} on ${branch}`;
  if (!isWhole || runs.length === 0 || !runs.every(passes)) return notVerified(facts, checks);
  return { verified: true, line: `Verified: ${facts}`, checks };
}

function memberRow(member: Member): string[] {
  const { title, state, redo, runs, note = "" } = member;
  const run = runsOf(member).at(-1);
  const standing = state === "open" ? (run?.state === "done" ? "awaits review" : (run?.state ?? "not started")) : state;
  const mark = state === "open" ? "○" : state === "merged" ? "✓" : "✗";
  return [plain(title), `${mark} ${standing}${redo ? " (redo)" : ""}`, runs.at(-1) ?? "", plain(run?.question ?? note)];
}

/** Where the team stands, as Markdown. */
export function standing(team: Team): string {
  const { id, task, members, checks = [], branch } = team;
  const spend = members.flatMap(runsOf).reduce((sum, run) => addSpend(sum, run.spend), NO_SPEND);
  const results = checks.map(({ command, status, failing }) =>
    [`- ${STATUS_WORDS[status]}: ${code(command)}`, plain(failing.join(", "))].filter(Boolean).join(": "),
  );
  return [
    `## Team ${id}: ${stateOf(team)}`,
    plain(task),
    markdownTable(["Sub-task", "State", "Run", "Note"], members.map(memberRow)),
    `Branch ${code(branch)}${spend.costUsd > 0 ? ` · members' cost ${costText(spend)}` : ""}${team.leadUsd > 0 ? ` · lead's cost ${dollars(team.leadUsd)}` : ""}`,
    results.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Writes `report.md`, and gives the part of it that is for the screen. */
export async function writeReport(agent: Agent, team: Team): Promise<string> {
  const changes = await changesBetween(team.root, team.base, await branchTip(team));
  const summary = [standing(team), reviewSection(changes)];
  const path = teams.path(team.id, "report.md");
  writeFile(path, `${[...summary, plain(verdictOf(team).line, 2000), evidence(team.checks ?? [])].join("\n\n")}\n`);
  const apply = changes.length > 0 ? ` To take the work: ${typedAs(agent, `team apply ${team.id}`)}` : "";
  return [...summary, `Evidence: ${code(withTilde(path))}`, team.applied ? "" : `Your checkout is untouched.${apply}`]
    .join("\n\n")
    .trim();
}

export function teamTable(all: Team[]): View {
  const rows = all.map((team) => [
    team.id,
    stateOf(team),
    mergedCount(team),
    ago(Date.now() - team.created),
    oneLine(team.task, 60),
  ]);
  return { kind: "table", columns: ["Id", "State", "Merged", "Started", "Task"], rows };
}
