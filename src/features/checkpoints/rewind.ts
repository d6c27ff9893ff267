import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { Context } from "../../agent/context.ts";
import { isInside } from "../../platform/paths.ts";
import type { Entry, EntryBody } from "../../protocol/entry.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { Session } from "../../session/session.ts";
import type { Contents } from "../../workspace/checkpoints/contents.ts";
import { type Move, type Plan, planTakeBack, reversed } from "../../workspace/checkpoints/plan.ts";
import { restore } from "../../workspace/checkpoints/restore.ts";
import { sweepScratch } from "../../workspace/files/scratch.ts";
import type { CodePlan } from "./code-plan.ts";
import type { PromptRecord, Step } from "./journal.ts";
import { REDO, RESTORING, STEP, unfinishedFolder } from "./keys.ts";
import { nameFiles } from "./report.ts";
import { contentsFor, copiesOf } from "./storage.ts";

export type Scope = "both" | "conversation" | "code";

/** How to put back what a rewind took. */
interface Redo {
  root: string;
  moves: Move[];
  /** Where the conversation was. Absent in a branch made by a fork. */
  conversation?: { sessionId: string; head: string | null };
}

/** A restore, logged before any file is touched, so that it can be finished or reversed after a crash. */
interface Restoring {
  sessionId: string;
  moves: Move[];
  since: number;
  /** The log's head before, and afterwards, with the entries to add there. */
  from: string | null;
  to: string | null;
  add: EntryBody[];
  /** Whether the conversation that goes on must be told of the moves. */
  asStep?: boolean;
  /** Given if /redo may put them back. */
  redo?: Pick<Redo, "conversation">;
}

const state = (key: string, value: unknown): EntryBody => ({ kind: "state", key, value });

const markerOf = ({ sessionId }: Restoring): string => join(unfinishedFolder(), sessionId);

/** Goes back to just before the first of `prompts`. Returns the files that could not be written. */
export function rewind(
  session: Session,
  prompts: PromptRecord[],
  scope: Scope,
  plan?: CodePlan,
): Promise<Plan["stuck"]> {
  const { agent } = session;
  const { log } = agent;
  const to = scope === "code" ? log.head : log.before(prompts[0]?.id ?? "");
  const conversation = { sessionId: log.info.id, head: log.head };
  // Changes that stay on disk stay in the journal, so that a later rewind can still take them back.
  const steps = scope === "conversation" ? prompts.flatMap(({ steps }) => steps.map((step) => state(STEP, step))) : [];
  // The mode is the user's choice, and no part of the conversation.
  const mode = scope !== "code" && agent.state("mode") ? [state("mode", agent.state("mode"))] : [];
  const ending = { to, add: [...steps, ...mode], asStep: scope === "code", redo: { conversation } };
  return carryOut(session, { moves: plan?.moves ?? [], since: plan?.since ?? 0, ...ending }, plan?.contents);
}

/** Restores files in a fork whose conversation already starts at the right place. */
export function restoreInFork(session: Session, { moves, since, contents }: CodePlan): Promise<Plan["stuck"]> {
  return carryOut(session, { moves, since, to: session.agent.log.head, add: [], redo: {} }, contents);
}

/** The last rewind, and all that was logged after it. Throws unless it can be put back. */
function lastRewind({ log }: Agent): Redo & { time: number; later: Entry[] } {
  const entry = log.all("state").findLast(({ key }) => key === REDO);
  const redo = entry?.value as Redo | null | undefined;
  const later = entry && redo?.conversation ? log.after(entry.id) : [];
  if (!entry || !redo || later.some(({ kind }) => kind === "user")) {
    throw new Failure("There is nothing to redo.", {
      fix: "/redo follows an /undo or a /rewind, until the next prompt.",
    });
  }
  if (redo.conversation && redo.conversation.sessionId !== log.info.id) {
    throw new Failure("That rewind was made before this fork.", {
      fix: `Redo it in the original: /resume ${redo.conversation.sessionId}`,
    });
  }
  return { ...redo, time: entry.time, later };
}

export function canRedo(agent: Agent): boolean {
  try {
    return Boolean(lastRewind(agent));
  } catch {
    return false;
  }
}

/** Plans putting back the files that the last rewind took. */
export async function planRedo(agent: Agent): Promise<CodePlan> {
  const { moves, root, time } = lastRewind(agent);
  if (moves.length > 0 && !existsSync(root))
    throw new Failure(`${root} has been moved or deleted.`, { fix: "Move it back to redo." });
  const contents = contentsFor(agent, []);
  const plan = await planTakeBack(moves, contents);
  return { ...plan, contents, since: time, foreign: [], long: [], jobs: [], unrecorded: [] };
}

export function redo(session: Session, { moves, since, contents }: CodePlan): Promise<Plan["stuck"]> {
  const { agent } = session;
  const { conversation, later } = lastRewind(agent);
  const meanwhile = conversation ? carriedOver(later, agent.log.abandoned(conversation.head)) : [];
  const ending = conversation
    ? { to: conversation.head, add: meanwhile }
    : { to: agent.log.head, add: [state(REDO, null)], asStep: true };
  return carryOut(session, { moves, since, ...ending }, contents);
}

/** What the user did since the rewind, such as /cd, a !command or /compact, as it must be once `returning` is back. */
function carriedOver(later: Entry[], returning: Entry[]): EntryBody[] {
  return later.flatMap((entry): EntryBody[] => {
    if (entry.kind === "reminder") return entry.key === undefined ? [entry] : [];
    if (entry.kind === "state") return entry.key === RESTORING ? [] : [entry];
    // A summary lacks the turns that return, so they follow it. One among them already covers all.
    if (entry.kind !== "compaction" || returning.some(({ kind }) => kind === "compaction")) return [];
    return [{ ...entry, messages: [...new Context([entry, ...returning]).messages] }];
  });
}

async function carryOut(
  session: Session,
  what: Omit<Restoring, "sessionId" | "from">,
  contents?: Contents,
): Promise<Plan["stuck"]> {
  const { agent } = session;
  const restoring: Restoring = { ...what, sessionId: agent.log.info.id, from: agent.log.head };
  if (!contents || what.moves.length === 0) {
    await conclude(session, restoring, []);
    return [];
  }
  try {
    contents.save(
      what.moves.flatMap(({ before, after }) => [before, after]),
      agent.use(copiesOf),
    );
  } catch (error) {
    throw new Failure(`The files could not be saved for /redo, so nothing was changed: ${toProblem(error).message}`);
  }
  agent.setState(RESTORING, restoring);
  try {
    if (!session.store.ephemeral) await Bun.write(markerOf(restoring), "");
    const stuck = restore(what.moves, contents, what.since);
    await conclude(session, restoring, stuck);
    return stuck;
  } catch (error) {
    // As on a full disk. The conversation stays where it was, so the files must too.
    if (isUnsettled(agent) && restore(reversed(what.moves), contents, what.since).length === 0)
      rmSync(markerOf(restoring), { force: true });
    throw error;
  }
}

/** Whether the branch holds the start of a restore, and no prompt since. */
function isUnsettled({ log }: Agent): boolean {
  return (
    log.all("user", "state").findLast((entry) => entry.kind === "user" || entry.key === RESTORING)?.kind === "state"
  );
}

/** Logs the moves that were made. The record of the restore is left behind on the old branch, in the same commit. */
async function conclude(session: Session, restoring: Restoring, stuck: Plan["stuck"]): Promise<void> {
  const { agent } = session;
  const { root } = agent.runtime.config;
  const failed = new Set(stuck.map(({ path }) => path));
  const moves = restoring.moves.filter(({ path }) => !failed.has(path));
  const add = [...restoring.add];
  if (restoring.asStep && moves.length > 0) {
    const names = nameFiles(
      agent,
      moves.map(({ path }) => path),
    );
    add.push(
      state(STEP, { id: crypto.randomUUID(), root, startedAt: Date.now(), files: moves } satisfies Step),
      agent.note(
        `The user restored these files to how they were earlier: ${names}. Read them again before you rely on them.`,
      ),
    );
  }
  if (restoring.redo) add.push(state(REDO, { ...restoring.redo, root, moves } satisfies Redo));
  await session.rewind(restoring.to, add);
  rmSync(markerOf(restoring), { force: true });
  stayInProject(session.agent);
}

/** A rewind does not take back /cd, so commands must not go back to the project that it left. */
function stayInProject(agent: Agent): void {
  const { root, cwd } = agent.runtime.config;
  if (isInside(root, agent.state<string>("cwd") ?? cwd)) return;
  agent.setState("cwd", cwd);
  agent.remind(`The current folder is now ${cwd}.`);
}

/** Finishes or reverses a restore that was killed halfway. With nobody to ask, it is finished. */
export async function settleInterrupted(session: Session): Promise<void> {
  const { agent, runtime } = session;
  const restoring = agent.state<Restoring>(RESTORING);
  if (restoring?.sessionId !== agent.log.info.id) return;
  // It failed and the session went on, so finishing it now would take back later work.
  if (!isUnsettled(agent)) return rmSync(markerOf(restoring), { force: true });
  const title = "The last rewind was cut short, so some files are restored and others are not.";
  const finish = await runtime.ask({ kind: "confirm", title, yes: "Finish it", no: "Reverse it", unattended: true });

  const moves = finish ? restoring.moves : reversed(restoring.moves);
  const contents = contentsFor(agent, []);
  await contents.load(moves.map(({ after }) => after));
  sweepScratch(moves);
  const stuck = restore(moves, contents, restoring.since);
  await conclude(
    session,
    finish ? restoring : { ...restoring, moves: [], to: restoring.from, add: [], redo: undefined },
    stuck,
  );
  runtime.notify(
    "info",
    finish ? "Finished the rewind that was cut short. /redo reverses it." : "Reversed the rewind that was cut short.",
  );
  for (const { path, why } of stuck) runtime.notify("warning", `${path} was left as it is: ${why}.`);
}
