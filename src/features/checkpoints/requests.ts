import type { Agent } from "../../agent/agent.ts";
import { relativeIfInside } from "../../platform/paths.ts";
import type { Response } from "../../protocol/client.ts";
import { toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { RewindOrder, RewindReport } from "../../protocol/requests/checkpoints.ts";
import type { CommandContext } from "../../session/command.ts";
import type { Session } from "../../session/session.ts";
import { listPrompts, promptsFrom, redoLast, rewindTo } from "./actions.ts";
import { planCode } from "./code-plan.ts";
import { filesChanged, type PromptRecord, readJournal } from "./journal.ts";
import { recorderOf } from "./recorder.ts";
import { diffOf, planNotes } from "./report.ts";
import { canRedo, planRedo } from "./rewind.ts";

async function settledJournal(agent: Agent): Promise<PromptRecord[]> {
  await agent.use(recorderOf).idle();
  return readJournal(agent);
}

function inProject({ runtime }: Agent, paths: string[]): string[] {
  return paths.map((path) => relativeIfInside(runtime.config.root, path));
}

export async function listCheckpoints({ agent }: Session): Promise<Response<"checkpoints">> {
  const prompts = await settledJournal(agent);
  const lastRecorded = prompts.findLastIndex(({ imported, steps }) => !imported || steps.length > 0);
  const checkpoints = prompts.map(({ number: index, id, text: prompt, time, steps }) => {
    const files = inProject(agent, filesChanged(steps).paths);
    return { index, id, prompt, time, code: index <= lastRecorded + 1, files };
  });
  return { checkpoints, undo: canRedo(agent) };
}

/** It waits its turn like a command, so that no file is restored under a running call. */
export async function asRewindCommand<Result>(
  session: Session,
  act: (context: CommandContext) => Promise<Result>,
): Promise<Result> {
  let done: { result: Result } | undefined;
  const run = async (context: CommandContext): Promise<void> => {
    done = { result: await act(context) };
  };
  const { problem } = await session.inbox.run({
    submission: { content: toBlocks("/rewind") },
    invocation: { command: { name: "rewind", summary: "", run }, args: "", words: [] },
  });
  if (!done) throw new Failure(problem?.message ?? "The rewind was interrupted.", problem);
  return done.result;
}

async function foresee(agent: Agent, { to, scope }: RewindOrder): Promise<RewindReport> {
  const prompts = to === "undo" ? undefined : promptsFrom(await settledJournal(agent), String(to));
  if (prompts && scope === "conversation") return { files: [], notes: [], diff: { kind: "diff", files: [] } };
  const plan = await (prompts ? planCode(agent, prompts, false) : planRedo(agent));
  const paths = plan.moves.map(({ path }) => path);
  const diff = await diffOf(agent, plan.moves, plan);
  return { files: inProject(agent, paths), notes: planNotes(agent, plan, false), diff };
}

export function rewindAsOrdered(session: Session, order: RewindOrder): Promise<RewindReport> {
  if (order.preview) return foresee(session.agent, order);
  return asRewindCommand(session, async (given) => {
    const notes: string[] = [];
    const context: CommandContext = {
      ...given,
      ask: (question) =>
        order.ask || question.kind !== "select" ? given.ask(question) : Promise.resolve({ values: ["keep"] } as never),
      show(view) {
        if (typeof view !== "string" && view.kind === "text") notes.push(...view.text.split("\n"));
        given.show(view);
      },
    };
    const { diff } = await foresee(given.agent, order);
    const { to, scope } = order;
    const paths = await (to === "undo"
      ? redoLast(context)
      : rewindTo(context, promptsFrom(await listPrompts(context), String(to)), scope));
    return { files: inProject(session.agent, paths), notes, diff };
  });
}
