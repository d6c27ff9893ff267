import { Failure } from "../../protocol/problem.ts";
import type { FileRewind, RewoundFiles } from "../../protocol/requests/sdk.ts";
import type { CommandContext } from "../../session/command.ts";
import type { Session } from "../../session/session.ts";
import { describeChanges } from "../../workspace/checkpoints/describe.ts";
import { listPrompts, rewindTo } from "../checkpoints/actions.ts";
import { planCode } from "../checkpoints/code-plan.ts";
import { planNotes } from "../checkpoints/report.ts";
import { asRewindCommand } from "../checkpoints/requests.ts";

export function rewindFiles(session: Session, wanted: FileRewind): Promise<RewoundFiles> {
  return asRewindCommand(session, (context) => restore(context, wanted));
}

async function restore(context: CommandContext, { promptId, dryRun }: FileRewind): Promise<RewoundFiles> {
  const { agent } = context;
  const all = await listPrompts(context);
  const index = all.findIndex(({ id }) => id === promptId);
  if (index < 0) throw new Failure(`The conversation has no prompt with the uuid ${promptId}.`);
  const prompts = all.slice(index);
  const plan = await planCode(agent, prompts, false);
  const changes = await describeChanges(plan.moves, plan.contents, agent.runtime.config.root, () => false);
  if (!dryRun) {
    for (const note of planNotes(agent, plan, false)) agent.runtime.notify("warning", note);
    await rewindTo(context, prompts, "code");
  }
  return {
    paths: plan.moves.map(({ path }) => path),
    added: changes.reduce((sum, { added }) => sum + added, 0),
    removed: changes.reduce((sum, { removed }) => sum + removed, 0),
  };
}
