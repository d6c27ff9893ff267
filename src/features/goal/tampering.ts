import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { isInside, relativePath, withTilde } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import { restore } from "../../workspace/checkpoints/restore.ts";
import { promptsSince, readChanges, type Touched, touchedSince } from "../checkpoints/changes.ts";
import { type CodePlan, planCode } from "../checkpoints/code-plan.ts";
import { weakenedAmong } from "../test-guard/findings.ts";
import { mendMirror } from "./lock.ts";
import { type Goal, goals } from "./record.ts";

/** A weakened test that was left as it is, since the change may be the user's. */
export interface Doubt {
  text: string;
  /** A call of the model's changed the same lines, or was running when Chanto was killed. */
  contested: boolean;
}

/** Takes back what the model's own calls did to criteria and tests, and nobody else's changes. */
export async function undoTampering(agent: Agent, goal: Goal): Promise<{ undone: string[]; doubts: Doubt[] }> {
  const { guardedFrom, root, kept = [] } = goal;
  const undone = mendMirror(goal).map((name) => `Put back the locked ${name}.`);
  const doubts: Doubt[] = [];
  // An interrupt can come before the prompt is logged.
  if (guardedFrom && agent.log.all("user").some(({ id }) => id === guardedFrom)) {
    const touched = await touchedSince(agent, guardedFrom);
    const plan = await planCode(agent, await promptsSince(agent, guardedFrom), false);
    undone.push(...(await putBack(agent, goal, plan, touched)));
    const contested = new Set([...plan.conflicts, ...plan.stuck].map(({ path }) => relativePath(root, path)));
    for (const [path, why] of await tamperedFiles(agent, goal, touched))
      if (!kept.includes(`${path}: ${why}`)) doubts.push({ text: `${path}: ${why}`, contested: contested.has(path) });
  }
  goal.tampering.push(...undone.map((text) => `Iteration ${goal.iteration}: ${text}`));
  return { undone, doubts };
}

/** What is wrong, by path. */
async function tamperedFiles(agent: Agent, { contract, aim }: Goal, touched: Touched[]): Promise<Map<string, string>> {
  const guarded = touched.filter(({ path }) => contract?.guarded.includes(path));
  const edited = (await readChanges(agent, guarded)).map(({ path }) => ({ path, text: "a criterion depends on it" }));
  const byPath = Map.groupBy([...edited, ...(await weakenedAmong(agent, touched, aim))], ({ path }) => path);
  return new Map(
    [...byPath].map(([path, findings]) => [
      path,
      oneLine(findings.map(({ text }) => text.replace(`${path}: `, "")).join(", "), 300),
    ]),
  );
}

/** Each file is held against what it would be without the model's calls. What is replaced may hold honest work too. */
async function putBack(agent: Agent, goal: Goal, plan: CodePlan, touched: Touched[]): Promise<string[]> {
  const { contents, merged } = plan;
  const moves = new Map(
    plan.moves
      .filter(({ path }) => isInside(goal.root, path))
      .map((move) => [relativePath(goal.root, move.path), move]),
  );
  contents.save([...moves.values()].filter(({ path }) => merged.includes(path)).map(({ after }) => after));
  const byGit = new Set(touched.flatMap((one) => (one.byGit ? one.path : [])));
  const own = [...moves].map(([path, { after }]) => ({ path, before: after, byGit: byGit.has(path) }));

  const folder = goals.path(goal.id, "reverted", String(goal.iteration));
  return [...(await tamperedFiles(agent, goal, own))].flatMap(([path, why]) => {
    const move = moves.get(path);
    if (!move) return [];
    const bytes = move.before && contents.get(move.before.hash);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (bytes) writeFileSync(join(folder, path), bytes);
    restore([move], contents, Date.now());
    return `Put back ${path}: ${why}.${bytes ? ` The changed file is in ${withTilde(folder)}.` : ""}`;
  });
}
