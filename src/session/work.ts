import { answerOrphans } from "../agent/calls.ts";
import { runPrompt } from "../agent/loop.ts";
import { Stopped } from "../agent/policy.ts";
import type { Turn } from "../agent/turn.ts";
import { toBlocks } from "../protocol/content.ts";
import { shownText } from "../protocol/entry.ts";
import { toProblem } from "../protocol/problem.ts";
import { attachedPath } from "../protocol/requests/composer.ts";
import type { Submission, TurnOutcome, TurnResult } from "../protocol/turn.ts";
import type { Invocation } from "./dispatch.ts";
import type { Session } from "./session.ts";

/** A prompt, or a command as it was typed. */
export interface Work {
  submission: Submission;
  invocation?: Invocation;
}

/** Does one piece of work. Never rejects: the result says how it ended. */
export async function perform(session: Session, turn: Turn, work: Work, atOnce: boolean): Promise<TurnResult> {
  const { submission, invocation } = work;
  let prompted = false;
  let outcome: TurnOutcome = "completed";

  async function prompt(next: Submission): Promise<void> {
    // Only the inbox may start the model, or two turns would write to one log.
    if (atOnce) return void session.submit(next);
    prompted = true;
    outcome = await runPrompt(turn, next);
  }

  let result: TurnResult;
  try {
    if (!atOnce) answerOrphans(turn.agent);
    if (!invocation) await prompt(submission);
    else {
      const shown = shownText(submission);
      const attached = submission.content.filter((block) => block.type === "image" || attachedPath(block.text));
      await invocation.command.run({
        session,
        turn,
        agent: turn.agent,
        args: invocation.args,
        words: invocation.words,
        fromShell: invocation.fromShell ?? false,
        show: (view) =>
          turn.agent.emit({ type: "view", view: typeof view === "string" ? { kind: "text", text: view } : view }),
        ask: (question) => session.runtime.ask(question, turn.signal),
        async prompt(content, more) {
          await announceExpansion(turn, invocation, shown);
          await prompt({ ...submission, ...more, content: [...toBlocks(content), ...attached], shown, literal: true });
        },
      });
    }
    result = turn.result(outcome, limitProblem(outcome, turn));
  } catch (error) {
    result = turn.signal.aborted
      ? turn.result("interrupted")
      : turn.result(error instanceof Stopped ? "stopped" : "failed", toProblem(error));
  }

  for (const policy of prompted ? turn.agent.policies : []) {
    try {
      await policy.afterTurn?.(result, turn);
    } catch (error) {
      session.runtime.notify("warning", toProblem(error));
    }
  }
  return result;
}

/** Throws `Stopped` if the command may not turn into a prompt. */
async function announceExpansion({ agent, signal }: Turn, { command, args }: Invocation, typed: string): Promise<void> {
  const data = {
    expansion_type: command.name.startsWith("mcp__") ? "mcp_prompt" : "slash_command",
    command_name: command.name,
    command_args: args,
    prompt: typed,
  };
  const objection = await agent.announce("UserPromptExpansion", data, { signal });
  if (objection !== undefined) throw new Stopped(`A hook blocked /${command.name}: ${objection}`);
}

function limitProblem(outcome: TurnOutcome, turn: Turn): TurnResult["problem"] {
  if (outcome !== "step-limit") return undefined;
  return {
    message: `Stopped at the limit of ${turn.maxSteps} model replies.`,
    fix: "Send another prompt to carry on, or raise --max-turns.",
  };
}
