import type { CommandContext } from "../../session/command.ts";
import { type Fork, forkRunner } from "./fork.ts";

/** Has the model do a command's work, in a subagent if `forked` and there are subagents. */
export async function deliver(work: Fork, forked: boolean, context: CommandContext): Promise<void> {
  const { agent, turn, show, prompt } = context;
  const { run } = agent.runtime.use(forkRunner);
  if (!forked || !run) {
    turn.effort = work.effort ?? turn.effort;
    work.prepare?.(turn);
    // Its files are attached already, and a command's output must not be able to name more.
    return prompt(work.content, { mentions: "" });
  }
  const report = await run(work, turn);
  if (!work.background) agent.record(agent.note(`The user ran /${work.name} in a subagent. Its report:\n${report}`));
  show({ kind: "markdown", text: report });
}
