import type { Contents } from "./contents.ts";
import { mergeTexts } from "./merge.ts";
import { type FileState, type PathChange, SYMLINK, sameState, type Version } from "./version.ts";

/** One file's part in a restore. */
export interface Move extends PathChange {
  before: Version | null;
  after: Version | null;
}

export interface Plan {
  moves: Move[];
  /** The moves' files that also hold somebody else's changes, which stay. */
  merged: string[];
  /** What it would take to restore files where somebody else's changes are in the way. */
  conflicts: Move[];
  /** Files that cannot be restored, and why. */
  stuck: { path: string; why: string }[];
}

const CONFLICT = Symbol("conflict");

/** Works out how to take back `changes`, given oldest first, while keeping every other change to the same files. */
export async function planTakeBack(changes: PathChange[], contents: Contents): Promise<Plan> {
  const plan: Plan = { moves: [], merged: [], conflicts: [], stuck: [] };
  const histories = [...Map.groupBy(changes, ({ path }) => path)].map(([path, steps]) => ({
    path,
    runs: joinRuns(steps),
  }));
  await contents.load(histories.flatMap(({ runs }) => runs.map(({ before }) => before)));

  for (const { path, runs } of histories) {
    const current = contents.current(path);
    if (current === "unknown") {
      plan.stuck.push({ path, why: "it is too large, or unreadable, to be saved first" });
      continue;
    }
    const known = runs.slice(runs.findLastIndex(({ before }) => !isStored(before, contents)) + 1) as Move[];
    const lost = runs[runs.length - known.length - 1];
    if (lost) {
      const why =
        lost.before === "unknown" ? "it was ignored or too large, so no checkpoint has it" : "its checkpoint is gone";
      plan.stuck.push({ path, why });
    }
    const [earliest] = known;
    if (!earliest) continue;

    let target: Version | null | typeof CONFLICT = current;
    for (const run of known.toReversed()) if (target !== CONFLICT) target = await takeBack(run, target, contents);
    if (target === CONFLICT) {
      if (!sameState(current, earliest.before)) plan.conflicts.push({ path, before: current, after: earliest.before });
    } else if (!sameState(current, target)) {
      plan.moves.push({ path, before: current, after: target });
      if (!sameState(target, earliest.before)) plan.merged.push(path);
    }
  }
  return plan;
}

function isStored(state: FileState, contents: Contents): boolean {
  return state === null || (state !== "unknown" && contents.get(state.hash) !== undefined);
}

/** Joins the steps that nobody else came between, and drops those that came to nothing. */
function joinRuns(steps: PathChange[]): PathChange[] {
  const runs: PathChange[] = [];
  for (const step of steps) {
    const last = runs.at(-1);
    if (last && last.before !== "unknown" && sameState(last.after, step.before)) last.after = step.after;
    else runs.push({ ...step });
    const joined = runs.at(-1) as PathChange;
    if (sameState(joined.before, joined.after)) runs.pop();
  }
  return runs;
}

async function takeBack(
  run: PathChange & Pick<Move, "before">,
  current: Version | null,
  contents: Contents,
): Promise<Version | null | typeof CONFLICT> {
  const { before, after } = run;
  if (sameState(current, after) || sameState(current, before)) return before;
  if (!current || !before || !after || after === "unknown") return CONFLICT;
  if ([current, before, after].some(({ mode }) => mode === SYMLINK)) return CONFLICT;

  const { inode } = before;
  const mode = current.mode === after.mode ? before.mode : current.mode;
  if (current.hash === after.hash) return { hash: before.hash, mode, inode };
  if (before.hash === after.hash || current.hash === before.hash) return { hash: current.hash, mode, inode };
  await contents.load([after]);
  const [ours, base, theirs] = [current, after, before].map(({ hash }) => contents.get(hash));
  const merged = ours && base && theirs && (await mergeTexts(ours, base, theirs));
  return merged ? { hash: contents.hold(merged), mode, inode } : CONFLICT;
}

export function reversed(moves: Move[]): Move[] {
  return moves.map(({ path, before, after }) => ({ path, before: after, after: before }));
}
