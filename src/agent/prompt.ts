import { type InputBlock, textOf } from "../protocol/content.ts";
import type { Submission } from "../protocol/turn.ts";
import type { Agent } from "./agent.ts";
import type { Prompt } from "./policy.ts";
import type { Turn } from "./turn.ts";

export function redactBlocks(agent: Agent, blocks: InputBlock[]): InputBlock[] {
  return blocks.map((block) => (block.type === "text" ? { type: "text", text: agent.redact(block.text) } : block));
}

/** Passes a prompt through the policies and logs it. */
export async function acceptPrompt(turn: Turn, submission: Submission, midTurn: boolean): Promise<void> {
  const { agent } = turn;
  const prompt: Prompt = {
    ...submission,
    id: submission.id ?? crypto.randomUUID(),
    content: [...submission.content],
    midTurn,
  };
  try {
    await agent.brief();
    for (const policy of agent.policies) await policy.beforePrompt?.(prompt, turn);
  } catch (error) {
    // An interrupt must not cost the user their message.
    if (!turn.signal.aborted) throw error;
  }
  try {
    agent.flushReminders();
    agent.record(
      {
        kind: "user",
        content: redactBlocks(agent, prompt.content),
        shown: prompt.shown && agent.redact(prompt.shown),
        automatic: prompt.automatic,
        midTurn: midTurn || undefined,
      },
      prompt.id,
    );
  } catch (error) {
    // It is not in the log, as on a full disk, so the user gets it back.
    if (!prompt.automatic && !agent.parent)
      agent.emit({ type: "draft", text: prompt.shown ?? textOf(submission.content) });
    throw error;
  }
}
