import { clipMiddle } from "../../platform/text.ts";
import type { CheckRun } from "../verify/run.ts";
import { regressions } from "./judge.ts";
import { codeBlock } from "./markdown.ts";
import { type Goal, passes } from "./record.ts";
import WORK_PROMPT from "./work-prompt.md" with { type: "text" };

const OUTPUT_BYTES = 6000;
const RECENT_ITERATIONS = 5;

/** All that the model needs to take up the goal with no memory of it. */
export function briefing(goal: Goal): string {
  const { aim, contract, latest, progress } = goal;
  if (!contract) return `Criteria are being agreed for this aim:\n${aim}`;
  const criteria = contract.criteria.map(
    ({ id, title, check }, index) => `- ${id} (${latest[index]?.status}): ${title}\n  ${check}`,
  );
  const files = Object.entries(contract.files).map(([name, text]) => `checks/${name}:\n${codeBlock(text)}`);
  const recent = progress.slice(-RECENT_ITERATIONS).join("\n");
  return [WORK_PROMPT.trim(), `The aim:\n${aim}`, `The criteria:\n${criteria.join("\n")}`, ...files, recent]
    .filter(Boolean)
    .join("\n\n");
}

/** What fails, with its output. */
export function shortfall({ contract, latest, projectBefore, projectAfter }: Goal): string {
  const failed = [
    ...latest.flatMap((run, index) => (passes(run) ? [] : { name: `Criterion ${contract?.criteria[index]?.id}`, run })),
    ...regressions(projectBefore, projectAfter).map((run) => ({ name: "A project check that has regressed", run })),
  ];
  const describe = (name: string, { command, status, exitCode, output }: CheckRun): string =>
    `${name}: ${status}, exit ${exitCode}\n${codeBlock(`$ ${command}\n${clipMiddle(output, OUTPUT_BYTES / failed.length)}`)}`;
  return failed.map(({ name, run }) => describe(name, run)).join("\n\n");
}
