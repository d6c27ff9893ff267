import { oneLine } from "../../platform/text.ts";
import { toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import type { Plan } from "../../workspace/checkpoints/plan.ts";
import { roster } from "../subagents/roster.ts";
import { type CodePlan, planCode } from "./code-plan.ts";
import { type PromptRecord, readJournal } from "./journal.ts";
import { recorderOf } from "./recorder.ts";
import { countMoves, diffOf, nameFiles, planNotes } from "./report.ts";
import { canRedo, planRedo, redo, restoreInFork, rewind, type Scope } from "./rewind.ts";

const QUOTE_COLUMNS = 60;

/** An agent that worked on would write over the restored files, and report to a conversation that never asked. */
export async function stopAgents({ agent, ask }: CommandContext): Promise<void> {
  const running = agent.runtime.use(roster).members.filter((member) => member.running);
  if (running.length === 0) return;
  const names = running.map(({ name, assignment }) => `${name} (${oneLine(assignment.description, QUOTE_COLUMNS)})`);
  const title = `Still at work: ${names.join(", ")}.`;
  if (!(await ask({ kind: "confirm", title, yes: "Stop the work and go on", no: "Cancel", unattended: false })))
    throw new Failure(`${title} Nothing was changed.`, { fix: "Wait for the report, or stop the work with /tasks." });
  await Promise.all(running.map((member) => member.stop()));
}

/** Stops the agents, and gives the same prompts with all that those did until then. */
export async function withAgentsStopped(context: CommandContext, prompts: PromptRecord[]): Promise<PromptRecord[]> {
  await stopAgents(context);
  return promptsFrom(await listPrompts(context), String(prompts[0]?.number));
}

/** The conversation's prompts, once every checkpoint under way is in the log. Throws if there are none. */
export async function listPrompts({ agent }: CommandContext): Promise<PromptRecord[]> {
  await agent.use(recorderOf).idle();
  const prompts = readJournal(agent);
  if (prompts.length === 0) throw new Failure("There is no earlier prompt to go back to.");
  return prompts;
}

/** The prompt with this number and all after it. */
export function promptsFrom(prompts: PromptRecord[], number: string): PromptRecord[] {
  const index = prompts.findIndex((prompt) => String(prompt.number) === number);
  if (index >= 0) return prompts.slice(index);
  throw new Failure(`There is no prompt number ${number}.`, {
    fix: `Give one from 1 to ${prompts.length}. /rewind lists them.`,
  });
}

/** Resolves to the files that it restored, as `redoLast` does. */
export async function rewindTo(
  context: CommandContext,
  chosen: PromptRecord[],
  scope: Scope,
  all = false,
): Promise<string[]> {
  const { session, agent } = context;
  if (scope === "code" && chosen.every(({ imported, steps }) => imported && steps.length === 0))
    throw new Failure("That prompt was imported, so there is no checkpoint of its code.");
  const prompts = await withAgentsStopped(context, chosen);
  const plan = scope === "conversation" ? undefined : await settle(context, await planCode(agent, prompts, all), all);
  const stuck = await rewind(session, prompts, scope, plan);
  const text = prompts[0]?.text ?? "";
  const what = { both: "Rewound", conversation: "Rewound the conversation", code: "Restored the code" }[scope];
  const paths = report(
    context,
    `${what} to before "${oneLine(text, QUOTE_COLUMNS)}".`,
    plan,
    stuck,
    all,
    "/redo puts it back.",
  );
  if (scope !== "code") session.runtime.emit({ type: "draft", text });
  return paths;
}

export async function redoLast(context: CommandContext): Promise<string[]> {
  if (canRedo(context.agent)) await stopAgents(context);
  const plan = await settle(context, await planRedo(context.agent), false);
  return report(context, "Put back what the last rewind took.", plan, await redo(context.session, plan), false);
}

/** Continues in a fork from just before the first of `chosen`, with `text` in its place if given. */
export async function branchFrom(
  context: CommandContext,
  chosen: PromptRecord[],
  withCode: boolean,
  text?: string,
): Promise<void> {
  const { session, agent } = context;
  const prompts = await withAgentsStopped(context, chosen);
  const plan = withCode ? await settle(context, await planCode(agent, prompts, false), false) : undefined;
  await session.open(session.store.fork(agent.log, { before: prompts[0]?.id }), "fork");
  const stuck = plan ? await restoreInFork(session, plan) : [];
  const hint = plan?.moves.length ? "/rewind undo brings the files back." : undefined;
  report(context, "This is a new branch. The original is in /resume.", plan, stuck, false, hint);
  if (text) void session.submit({ content: toBlocks(text), delivery: "turn" });
}

/** Asks about each thing that would cost somebody else's work, and names it before it is touched. */
async function settle({ agent, ask }: CommandContext, plan: CodePlan, all: boolean): Promise<CodePlan> {
  const touched = all ? plan.foreign : plan.merged;
  if (touched.length > 0) agent.runtime.notify("warning", `Also changed by others: ${nameFiles(agent, touched)}`);
  if (plan.conflicts.length === 0) return plan;
  const names = nameFiles(
    agent,
    plan.conflicts.map(({ path }) => path),
  );
  const keep = await ask({
    kind: "select",
    title: `Others' changes overlap the agent's in ${names}`,
    view: await diffOf(agent, plan.conflicts, plan),
    options: [
      { value: "keep", label: "Keep these files as they are" },
      { value: "restore", label: "Restore them too, as shown", detail: "/redo brings them back" },
    ],
  });
  if (!keep && agent.runtime.attends("select")) throw new Failure("Cancelled. Nothing was changed.");
  return keep?.values[0] === "restore" ? { ...plan, moves: [...plan.moves, ...plan.conflicts], conflicts: [] } : plan;
}

function report(
  { session, show }: CommandContext,
  done: string,
  plan: CodePlan | undefined,
  stuck: Plan["stuck"],
  all: boolean,
  hint?: string,
): string[] {
  const failed = new Set(stuck.map(({ path }) => path));
  const moves = plan?.moves.filter(({ path }) => !failed.has(path)) ?? [];
  const paths = moves.map(({ path }) => path);
  const names = paths.length > 0 ? `: ${nameFiles(session.agent, paths)}` : "";
  show([done, plan && `${countMoves(moves)}${names}.`, hint].filter(Boolean).join(" "));
  const notes = plan ? planNotes(session.agent, { ...plan, stuck: [...plan.stuck, ...stuck] }, all) : [];
  if (hint && stuck.length > 0) notes.push("To try those again, /redo and then rewind once more.");
  if (notes.length > 0) show({ kind: "text", text: notes.join("\n"), tone: "warning" });
  return paths;
}
