import type { Agent } from "../../agent/agent.ts";
import type { EntryBody } from "../../protocol/entry.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Session } from "../../session/session.ts";
import type { Contents } from "../../workspace/checkpoints/contents.ts";
import { type Move, type Plan, planTakeBack } from "../../workspace/checkpoints/plan.ts";
import { restore, sweepScratch } from "../../workspace/checkpoints/restore.ts";
import type { CodePlan } from "./code-plan.ts";
import type { PromptRecord, Step } from "./journal.ts";
import { REDO, RESTORING, STEP } from "./keys.ts";
import { contentsFor, copiesOf } from "./storage.ts";

export type Scope = "both" | "conversation" | "code";

/** How to put back what a rewind took. */
interface Redo {
  moves: Move[];
  /** Where the conversation was, and how many prompts the rewound one has. Absent in a branch made by a fork. */
  conversation?: { head: string | null; prompts: number };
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
}

const state = (key: string, value: unknown): EntryBody => ({ kind: "state", key, value });
const reversed = (moves: Move[]): Move[] =>
  moves.map(({ path, before, after }) => ({ path, before: after, after: before }));

function asStep(agent: Agent, files: Move[]): EntryBody {
  return state(STEP, {
    id: crypto.randomUUID(),
    root: agent.runtime.config.root,
    startedAt: Date.now(),
    files,
  } satisfies Step);
}

/** Goes back to just before the first of `prompts`. Returns the files that could not be written. */
export function rewind(
  session: Session,
  prompts: PromptRecord[],
  scope: Scope,
  plan?: CodePlan,
): Promise<Plan["stuck"]> {
  const { agent } = session;
  const { log } = agent;
  const moves = plan?.moves ?? [];
  const to = scope === "code" ? log.head : log.before(prompts[0]?.id ?? "");
  const remaining = scope === "code" ? log.count("user") : log.entries(to).filter(({ kind }) => kind === "user").length;
  // Changes that stay on disk stay in the journal, so that a later rewind can still take them back.
  const journal = {
    both: [],
    conversation: prompts.flatMap(({ steps }) => steps.map((step) => state(STEP, step))),
    code: [asStep(agent, moves)],
  }[scope];
  const redo: Redo = { moves, conversation: { head: log.head, prompts: remaining } };
  return carryOut(
    session,
    { moves, since: plan?.since ?? 0, to, add: [...journal, state(REDO, redo)] },
    plan?.contents,
  );
}

/** Restores files in a fork whose conversation already starts at the right place. */
export function restoreInFork(session: Session, plan: CodePlan): Promise<Plan["stuck"]> {
  const { agent } = session;
  const { moves, since } = plan;
  return carryOut(
    session,
    { moves, since, to: agent.log.head, add: [state(REDO, { moves } satisfies Redo)] },
    plan.contents,
  );
}

/** Plans putting back the files that the last rewind took. */
export async function planRedo(agent: Agent): Promise<CodePlan> {
  const redo = agent.state<Redo | null>(REDO);
  if (!redo || (redo.conversation && redo.conversation.prompts !== agent.log.count("user"))) {
    throw new Failure("There is nothing to redo.", {
      fix: "/redo follows an /undo or a /rewind, until the next prompt.",
    });
  }
  const contents = contentsFor(agent, []);
  const plan = await planTakeBack(redo.moves, contents);
  return { ...plan, contents, since: 0, foreign: [], long: [], jobs: [], unrecorded: [] };
}

export function redo(session: Session, { moves, contents }: CodePlan): Promise<Plan["stuck"]> {
  const { agent } = session;
  const conversation = agent.state<Redo>(REDO)?.conversation;
  const to = conversation ? conversation.head : agent.log.head;
  const add = conversation ? [] : [asStep(agent, moves), state(REDO, null)];
  return carryOut(
    session,
    { moves, since: agent.log.all("state").findLast(({ key }) => key === REDO)?.time ?? 0, to, add },
    contents,
  );
}

async function carryOut(
  session: Session,
  what: Omit<Restoring, "sessionId" | "from">,
  contents?: Contents,
): Promise<Plan["stuck"]> {
  const { agent } = session;
  const restoring: Restoring = { ...what, sessionId: agent.log.info.id, from: agent.log.head };
  let stuck: Plan["stuck"] = [];
  if (contents && what.moves.length > 0) {
    contents.save(
      what.moves.flatMap(({ before, after }) => [before, after]),
      agent.use(copiesOf),
    );
    agent.setState(RESTORING, restoring);
    stuck = restore(what.moves, contents, what.since);
  }
  // The record of the restore is left behind on the old branch, in the same commit that ends it.
  await session.rewind(what.to, what.add);
  return stuck;
}

/** Finishes or reverses a restore that was killed halfway. With nobody to ask, it is finished. */
export async function settleInterrupted(session: Session): Promise<void> {
  const { agent, runtime } = session;
  const restoring = agent.state<Restoring>(RESTORING);
  if (restoring?.sessionId !== agent.log.info.id) return;
  const title = "The last rewind was cut short, so some files are restored and others are not.";
  const finish = await runtime.ask({ kind: "confirm", title, yes: "Finish it", no: "Reverse it", unattended: true });

  const moves = finish ? restoring.moves : reversed(restoring.moves);
  const contents = contentsFor(agent, []);
  await contents.load(moves.map(({ after }) => after));
  sweepScratch(moves);
  const stuck = restore(moves, contents, restoring.since);
  await session.rewind(finish ? restoring.to : restoring.from, finish ? restoring.add : []);
  runtime.notify(
    "info",
    finish ? "Finished the rewind that was cut short. /redo reverses it." : "Reversed the rewind that was cut short.",
  );
  for (const { path, why } of stuck) runtime.notify("warning", `${path} was left as it is: ${why}.`);
}
