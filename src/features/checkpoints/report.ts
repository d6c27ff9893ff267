import type { Agent } from "../../agent/agent.ts";
import { redactDeep } from "../../agent/pipeline.ts";
import { relativeIfInside } from "../../platform/paths.ts";
import { plural, someOf } from "../../platform/text.ts";
import type { View } from "../../protocol/view.ts";
import { describeChanges, kindOf } from "../../workspace/checkpoints/describe.ts";
import type { Move } from "../../workspace/checkpoints/plan.ts";
import type { CodePlan } from "./code-plan.ts";

const NAMES_SHOWN = 12;
const DIFFS_SHOWN = 30;

export function nameFiles(agent: Agent, paths: string[], total = paths.length, shown = NAMES_SHOWN): string {
  const names = paths.slice(0, shown).map((path) => relativeIfInside(agent.runtime.config.root, path));
  return someOf(names, total);
}

/** "2 files changed, 1 deleted", of what the moves do. */
export function countMoves(moves: Move[]): string {
  const verbs = { modified: "changed", created: "created", deleted: "deleted" } as const;
  const groups = Map.groupBy(moves, (move) => verbs[kindOf(move)]);
  const counts = Object.values(verbs).flatMap((verb) =>
    groups.has(verb) ? [[groups.get(verb)?.length ?? 0, verb] as const] : [],
  );
  return (
    counts.map(([count, verb], index) => `${index === 0 ? plural(count, "file") : count} ${verb}`).join(", ") ||
    "No file changed"
  );
}

/** Whose changes stay, and what cannot be taken back. */
export function planNotes(agent: Agent, plan: CodePlan, all: boolean): string[] {
  const { merged, conflicts, stuck, foreign, long, jobs, unrecorded } = plan;
  const note = (heading: string, paths: string[]): string[] =>
    paths.length > 0 ? [`${heading}: ${nameFiles(agent, paths)}`] : [];
  const orJobs = jobs.length > 0 ? ` or a background command (${jobs.map((job) => `"${job}"`).join(", ")})` : "";
  return [
    ...note(all ? `Changed by others${orJobs}, and restored too` : `Kept, since others${orJobs} changed them`, foreign),
    ...note("Merged, keeping what others changed in them", merged),
    ...note(
      "Kept, since others' changes overlap the agent's",
      conflicts.map(({ path }) => path),
    ),
    ...long.flatMap(({ label, paths }) => note(`Changed while "${label}" ran, so counted as its work`, paths)),
    ...[...Map.groupBy(stuck, ({ why }) => why)].flatMap(([why, files]) =>
      note(
        `Not restored, as ${why}`,
        files.map(({ path }) => path),
      ),
    ),
    ...unrecorded.map((label) => `Not taken back, as it has no checkpoint: whatever "${label}" changed`),
    ...(plan.imported ? ["Not taken back, as it has no checkpoints: whatever the imported conversation changed"] : []),
  ];
}

export async function diffOf(agent: Agent, moves: Move[], { contents }: CodePlan): Promise<View> {
  const { root } = agent.runtime.config;
  const files = await describeChanges(moves.slice(0, DIFFS_SHOWN), contents, root, (path) => agent.hides(path));
  return { kind: "diff", files: redactDeep(agent, files) };
}

/** What restoring the code would do. */
export async function preview(agent: Agent, plan: CodePlan): Promise<View> {
  const notes = planNotes(agent, plan, false).map((text): View => ({ kind: "text", text, tone: "warning" }));
  const counts: View = { kind: "text", text: `Restoring the code: ${countMoves(plan.moves)}` };
  return { kind: "group", views: [counts, ...notes, await diffOf(agent, plan.moves, plan)] };
}
