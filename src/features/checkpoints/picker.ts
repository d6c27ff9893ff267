import type { Agent } from "../../agent/agent.ts";
import { oneLine } from "../../platform/text.ts";
import type { SelectOption } from "../../protocol/interaction.ts";
import type { CommandContext } from "../../session/command.ts";
import { branchFrom, promptsFrom, rewindTo, withAgentsStopped } from "./actions.ts";
import { planCode } from "./code-plan.ts";
import { filesChanged, type PromptRecord } from "./journal.ts";
import { nameFiles, preview } from "./report.ts";

const PROMPT_COLUMNS = 70;
const FILES_IN_A_ROW = 3;

function filesChangedBy(agent: Agent, { steps, checkpoint, imported }: PromptRecord): string {
  if (imported && steps.length === 0) return "imported, with no checkpoint";
  const { paths, total } = filesChanged(steps);
  return total > 0
    ? nameFiles(agent, paths, total, FILES_IN_A_ROW)
    : checkpoint
      ? "no file changes"
      : "no changes recorded";
}

/** The prompts as rows, newest first. Each value is the prompt's number. */
export function promptOptions(agent: Agent, prompts: PromptRecord[]): SelectOption[] {
  return prompts.toReversed().map((prompt) => ({
    value: String(prompt.number),
    label: `#${prompt.number} ${oneLine(prompt.text, PROMPT_COLUMNS)}`,
    detail: filesChangedBy(agent, prompt),
  }));
}

/** Lets the user choose a prompt, see what going back would change, and choose how. */
export async function pickRewind(context: CommandContext, all: PromptRecord[]): Promise<void> {
  const { agent, ask, show } = context;
  const options = promptOptions(agent, all);
  if (!agent.runtime.attends("select")) {
    const rows = all.map((prompt) => [
      String(prompt.number),
      oneLine(prompt.text, PROMPT_COLUMNS),
      filesChangedBy(agent, prompt),
    ]);
    show({ kind: "table", columns: ["#", "Prompt", "Changed"], rows });
    return show({ kind: "text", text: "Go back with /rewind <n> [both|conversation|code].", tone: "dim" });
  }

  const [number] =
    (await ask({ kind: "select", title: "Go back to before which prompt?", options, filter: "" }))?.values ?? [];
  if (!number) return;
  // Before the preview, which would otherwise lack what they go on to do.
  const prompts = await withAgentsStopped(context, promptsFrom(all, number));
  const initial = prompts[0]?.text ?? "";
  const plan = await planCode(agent, prompts, false);
  const hasCode = !plan.imported || plan.moves.length + plan.conflicts.length > 0;
  const chosen = await ask({
    kind: "select",
    title: `Go back to before "${oneLine(initial, PROMPT_COLUMNS)}"`,
    view: await preview(agent, plan),
    options: [
      { value: "both", label: "Restore code and conversation" },
      { value: "conversation", label: "Restore the conversation only" },
      { value: "code", label: "Restore the code only" },
      { value: "branch-code", label: "Edit this prompt in a new branch", detail: "restore the code too" },
      { value: "branch", label: "Edit this prompt in a new branch", detail: "keep the files as they are" },
    ].filter(({ value }) => hasCode || value === "conversation" || value === "branch"),
  });
  const [action] = chosen?.values ?? [];
  if (action === "both" || action === "conversation" || action === "code")
    return void (await rewindTo(context, prompts, action));
  const edited = action && (await ask({ kind: "input", title: "Edit the prompt", initial, multiline: true }));
  if (edited?.trim()) await branchFrom(context, prompts, action === "branch-code", edited);
}
