import { callsOf, textOf } from "../protocol/content.ts";
import type { AssistantMessage } from "../protocol/entry.ts";
import { Failure } from "../protocol/problem.ts";
import type { Submission, TurnOutcome } from "../protocol/turn.ts";
import { runCalls } from "./calls.ts";
import { Stopped } from "./policy.ts";
import { acceptPrompt } from "./prompt.ts";
import { takeStep } from "./step.ts";
import type { Turn } from "./turn.ts";

/** Works on a prompt until the model is done. Throws when the turn fails, is stopped or is interrupted. */
export async function runPrompt(turn: Turn, submission: Submission): Promise<TurnOutcome> {
  const { agent, signal } = turn;
  await acceptPrompt(turn, submission, false);

  while (!turn.finished) {
    signal.throwIfAborted();
    if (turn.steps >= turn.maxSteps) return "step-limit";
    for (const policy of agent.policies) await policy.beforeStep?.(turn);

    const reply = await takeStep(turn);
    const calls = callsOf(reply.content);
    if (calls.length > 0) await runCalls(turn, calls);
    else if (await mayStop(turn, reply)) break;

    signal.throwIfAborted();
    if (!turn.finished) for (const queued of turn.takeQueued()) await acceptQueued(turn, queued);
  }
  return "completed";
}

/** A dropped message costs neither the running turn nor the messages behind it. */
async function acceptQueued(turn: Turn, queued: Submission): Promise<void> {
  try {
    await acceptPrompt(turn, queued, true);
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    turn.agent.runtime.notify("warning", error.problem);
  }
}

const nudged = new WeakMap<Turn, string[]>();

async function mayStop(turn: Turn, reply: AssistantMessage): Promise<boolean> {
  let feedback = nudgeFor(turn, reply);
  for (const policy of turn.agent.policies) feedback ??= await policy.beforeStop?.(reply, turn);
  if (feedback !== undefined) turn.agent.remind(feedback);
  return feedback === undefined;
}

const UNFINISHED = {
  empty: {
    tries: 1,
    nudge: "Your last reply had no answer and no tool call. Give one now.",
    message: "The model gave no answer, twice.",
    fix: "Send the prompt again, turn thinking off with /think off, or pick another /model.",
  },
  cut: {
    tries: 3,
    nudge: "Your last reply was cut off at the output limit. Carry on from where it stopped.",
    message: "The model's reply keeps being cut off at its output limit.",
    fix: "Ask for less at once, or give the model a larger window.",
    code: "output-limit" as const,
  },
};

/** A reply that is empty or cut off goes back to the model a few times, and then fails the turn. */
function nudgeFor(turn: Turn, reply: AssistantMessage): string | undefined {
  const empty = textOf(reply.content).trim() === "";
  if (!empty && reply.stop !== "length") return undefined;
  const kind = empty ? "empty" : "cut";
  const { tries, nudge, ...problem } = UNFINISHED[kind];
  const earlier = nudged.get(turn) ?? [];
  if (earlier.filter((one) => one === kind).length >= tries) throw new Failure(problem.message, problem);
  nudged.set(turn, [...earlier, kind]);
  if (!empty) turn.agent.runtime.notify("warning", "The reply reached the output limit. Asking for the rest.");
  return nudge;
}
