import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { shortPath } from "../../platform/paths.ts";
import { clipMiddle, plural } from "../../platform/text.ts";
import type { CheckOutcome, Verdict } from "../../protocol/turn.ts";
import { notVerified } from "../../protocol/verdict.ts";
import { duration } from "../../view/format.ts";
import { readChanges, touchedSince } from "../checkpoints/changes.ts";
import { isTestFile } from "../test-guard/test-files.ts";
import type { CheckRun } from "../verify/run.ts";
import { pathsIn } from "./criteria.ts";
import { writeFile } from "./files.ts";
import { regressions } from "./judge.ts";
import { code, codeBlock, markdownTable, plain } from "./markdown.ts";
import { type Goal, goalFolder, passes } from "./record.ts";
import { reviewSection } from "./review-list.ts";
import { STATUS_WORDS } from "./views.ts";

const EVIDENCE_BYTES = 2000;

export function outcomeOf({ command, status, durationMs, failing }: CheckRun): CheckOutcome {
  return { command, status, durationMs, failing };
}

export function verdictOf({ state, reason, contract, latest, projectAfter = [] }: Goal): Verdict {
  const checks = [...latest, ...projectAfter].map(outcomeOf);
  const count = `${latest.filter(passes).length} of ${latest.length} criteria pass`;
  if (state !== "done") return notVerified(`${contract ? `${count}. ` : ""}${reason ?? ""}`.trim(), checks);
  const project = projectAfter.map(
    (run) => `${run.command} ${STATUS_WORDS[run.status].slice(2)}${passes(run) ? "" : " as before"}`,
  );
  return { verified: true, checks, line: `Verified: ${[count, ...project].join(", ")}` };
}

/** A command as the user would type it from where they are. */
export function typedAs({ runtime }: Agent, command: string): string {
  return `${runtime.config.launch.frontend === "tui" ? "/" : "chanto "}${command}`;
}

export function resumeHint(agent: Agent, { id, run, state }: Goal): string {
  if (state === "done" || state === "stopped") return "";
  if (run) return `To carry on: chanto runs resume ${run}`;
  return `To carry on: ${typedAs(agent, `goal resume ${id}`)}`;
}

export function evidence(runs: readonly CheckRun[]): string {
  const blocks = runs.map(({ command, output, exitCode, durationMs }) => {
    const lines = [`$ ${command}`, clipMiddle(output, EVIDENCE_BYTES), `[exit ${exitCode}, ${duration(durationMs)}]`];
    return codeBlock(lines.filter(Boolean).join("\n"));
  });
  return ["### Evidence", ...blocks].join("\n\n");
}

/** Writes `report.md`, and gives the part of it that is for the screen. Every result in it is one that Chanto saw. */
export async function writeReport(agent: Agent, goal: Goal): Promise<string> {
  const { kind, id, aim, state, iteration, tampering, latest, projectAfter = [], root, firstPrompt } = goal;
  const heading = `## ${kind === "goal" ? "Goal" : "Outcome"} ${id}: ${state}`;
  if (!goal.contract) return `${heading}\n\n${resumeHint(agent, goal)}`.trim();

  const changes = firstPrompt ? await readChanges(agent, await touchedSince(agent, firstPrompt)) : [];
  const named = pathsIn(goal.contract.criteria, root);
  const ownTests = changes.map(({ path }) => path).filter((path) => named.includes(path) && isTestFile(path));
  const summary = [
    heading,
    `${plain(aim)} (${plural(iteration, "iteration")})`,
    resultsTable(goal),
    tampering.length > 0 && `### Reverted\n\n${tampering.map((text) => `- ${plain(text)}`).join("\n")}`,
    reviewSection(changes, { "Tests that a criterion runs and the model wrote": ownTests }),
    goal.kept &&
      `### Test changes that were left in place, as they may be yours\n\n${goal.kept.map((text) => `- ${plain(text)}`).join("\n")}`,
  ].filter(Boolean);
  const path = join(goalFolder(goal), "report.md");
  const full = [...summary, plain(verdictOf(goal).line, 2000), evidence([...latest, ...projectAfter])];
  writeFile(path, `${full.join("\n\n")}\n`);
  return [...summary, `Evidence: ${code(shortPath(root, path))}`, resumeHint(agent, goal)].join("\n\n").trim();
}

function resultsTable({ contract, baseline, latest, projectBefore = [], projectAfter }: Goal): string {
  const word = (run?: CheckRun): string => (run ? STATUS_WORDS[run.status] : "not run");
  const regressed = regressions(projectBefore, projectAfter);
  const criteria = (contract?.criteria ?? []).map(({ title }, at) => [
    plain(title),
    word(baseline[at]),
    word(latest[at]),
  ]);
  const project = projectBefore.map((before, at) => {
    const after = projectAfter?.[at];
    return [
      `Project: ${plain(before.command)}`,
      word(before),
      after && regressed.includes(after) ? "✗ regressed" : word(after),
    ];
  });
  return markdownTable(["Check", "Before", "Now"], [...criteria, ...project]);
}
