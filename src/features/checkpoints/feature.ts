import type { Agent } from "../../agent/agent.ts";
import { namesIn } from "../../platform/disk.ts";
import { isReadOnly } from "../../protocol/call.ts";
import type { Feature } from "../../session/feature.ts";
import { sweepScratch } from "../../workspace/files/scratch.ts";
import type { Step } from "./journal.ts";
import { RESTORING, STEP, unfinishedFolder } from "./keys.ts";
import type { Recorder } from "./recorder.ts";

/** The first request leaves before a prompt's snapshot starts to compete with it. */
const HEAD_START_MS = 30;

interface Pending {
  /** The prompt whose snapshot has yet to start. */
  promptId?: string;
  timer?: Timer;
  recorder?: Promise<Recorder>;
}

const pending = (): Pending => ({});

/** Loads the recorder, and starts the snapshot that is due. */
async function recorderFor(agent: Agent): Promise<Recorder> {
  const state = agent.use(pending);
  const { promptId } = state;
  clearTimeout(state.timer);
  state.promptId = undefined;
  state.recorder ??= import("./recorder.ts").then(({ recorderOf }) => agent.use(recorderOf));
  const recorder = await state.recorder;
  if (promptId) recorder.checkpoint(promptId);
  return recorder;
}

/** Nobody can rewind a print run that is not saved, but verification reads all of its record. */
function takesCheckpoints({ runtime, settings }: Agent): boolean {
  const { ephemeral, frontend, inputFormat } = runtime.config.launch;
  return !ephemeral || frontend !== "print" || inputFormat === "stream-json" || settings.guardrails.enabled;
}

/** The test guard needs the calls alone. */
function isRecorded(agent: Agent): boolean {
  // A rewind does not reach into a subagent's own worktree.
  if (agent.runtime.config.root !== agent.main.runtime.config.root) return false;
  return takesCheckpoints(agent) || agent.settings.guardrails.protect_tests;
}

export const checkpointsFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
  requests: {
    checkpoints: async (session) => (await import("./requests.ts")).listCheckpoints(session),
    rewind: async (session, order) => (await import("./requests.ts")).rewindAsOrdered(session, order),
  },

  async enter(session, arrival) {
    if (arrival === "fork") await (await import("./upkeep.ts")).inheritCheckpoints(session.agent);
    if (arrival !== "rewind" && namesIn(unfinishedFolder()).length > 0)
      (await import("./upkeep.ts")).warnOfUnfinished(session);
    if (arrival !== "resume") return;
    const last = session.agent.state<Step>(STEP);
    if (last?.command?.before && !last.command.after) (await recorderFor(session.agent)).closeKilled(last);
    if (last?.files?.some(({ after }) => after === "unknown")) sweepScratch(last.files);
    if (session.agent.state(RESTORING)) await (await import("./rewind.ts")).settleInterrupted(session);
  },
  beforePrompt({ id, midTurn }, { agent }) {
    if (midTurn || agent.parent || !takesCheckpoints(agent)) return;
    agent.use(pending).promptId = id;
  },
  beforeStep({ agent }) {
    const state = agent.use(pending);
    clearTimeout(state.timer);
    if (state.promptId) state.timer = setTimeout(() => recorderFor(agent), HEAD_START_MS);
  },
  async beforeRun(call, turn) {
    if (!isReadOnly(call.access) && isRecorded(turn.agent))
      await (await recorderFor(turn.agent.main)).beforeRun(call, turn.signal);
  },
  async afterRun(call, _output, { agent }) {
    if (!isReadOnly(call.access)) (await agent.main.use(pending).recorder)?.afterRun(call);
  },
  async afterTurn(_result, { agent }) {
    await (await agent.main.use(pending).recorder)?.endTurn();
  },
  async leave(session, reason) {
    const { timer, recorder } = session.agent.use(pending);
    clearTimeout(timer);
    await (await recorder)?.stop();
    if (recorder && reason === "exit") await (await import("./upkeep.ts")).maintain(session);
  },
};
