import { currentModel } from "../../agent/attempt.ts";
import type { ToolContext, ToolOutput } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import { plural } from "../../platform/text.ts";
import { toBlocks } from "../../protocol/content.ts";
import type { Model } from "../../protocol/model.ts";
import { Failure } from "../../protocol/problem.ts";
import { addSpend, promptTokens } from "../../protocol/usage.ts";
import { started } from "../../session/started.ts";
import { tokenCount } from "../../view/format.ts";
import { requestedModel } from "../models/requested.ts";
import type { Fork } from "../skills/fork.ts";
import { roster } from "./roster.ts";
import { type Assignment, type Report, type Run, Subagent } from "./subagent.ts";
import type { TaskInput } from "./task-tool.ts";
import { findType, GENERAL } from "./types.ts";

const ACTIVITY_LINES = 3;

/** A new subagent of the turn's agent, not yet running. Throws a `Failure` for an unknown type or model. */
export function createSubagent(turn: Turn, job: Omit<TaskInput, "prompt"> & Pick<Assignment, "history">): Subagent {
  const { agent } = turn;
  const { config } = agent.runtime;
  if (agent.parent && agent.depth >= config.settings.resources.max_agent_depth) {
    throw new Failure("Subagents may not nest any deeper.", { fix: "Do the work yourself." });
  }
  const { session } = agent.runtime.use(started);
  if (!session) throw new Failure("Subagents need a session that has started.");
  const definition = findType(config, job.subagent_type ?? GENERAL);
  const choice = {
    ...agent.choice,
    model: subagentModel(turn, job),
    effort: job.effort ?? definition.effort ?? turn.effort ?? agent.choice.effort,
  };
  const isolated = (job.isolation ?? definition.isolation) === "worktree";
  return new Subagent(session, turn, {
    definition,
    description: agent.redact(job.description),
    choice,
    isolated,
    history: job.history,
  });
}

export function subagentModel(
  turn: Turn,
  job: Pick<TaskInput, "model" | "subagent_type"> & Pick<Assignment, "history">,
): Model {
  const { agent } = turn;
  const definition = findType(agent.runtime.config, job.subagent_type ?? GENERAL);
  const { subagent_model, oracle_model } = agent.settings;
  const configured = (definition.name === "oracle" ? oracle_model : undefined) ?? subagent_model;
  const named = job.model ?? definition.model;
  const wanted = job.history ? named : (agent.runtime.use(roster).thrift.model ?? named ?? configured);
  return (wanted && wanted !== "inherit" ? requestedModel(wanted, agent) : undefined) ?? currentModel(turn);
}

/** Runs a subagent as part of a turn: it stops with that turn, and counts towards it. */
export async function runWithin(
  turn: Turn,
  subagent: Subagent,
  run: Omit<Run, "background" | "signal">,
): Promise<Report> {
  const report = await subagent.run({ ...run, background: false, signal: turn.signal });
  turn.spend = addSpend(turn.spend, report.result.spend);
  turn.denials.push(...report.result.denials);
  return report;
}

export async function runTask(input: TaskInput, { turn, callId, progress }: ToolContext): Promise<ToolOutput> {
  const subagent = input.resume ? ownSubagent(turn, input.resume) : createSubagent(turn, input);
  const { name } = subagent;
  const { prompt } = input;
  if (input.run_in_background ?? subagent.assignment.definition.background) {
    void subagent.run({ id: callId, prompt, background: true });
    return {
      content: `Started ${name} in the background. Its report will come by itself: carry on, or end your turn.`,
      display: { summary: `${name} in the background`, data: { status: "async_launched", agentId: name, prompt } },
    };
  }

  const recent: string[] = [];
  const onActivity = (activity: string): void => {
    if (recent.push(activity) > ACTIVITY_LINES) recent.shift();
    progress(recent.join("\n"));
  };
  const { result, text } = await runWithin(turn, subagent, { id: callId, prompt, onActivity });
  const totalTokens = promptTokens(result.spend) + result.spend.output;
  const { outcome, toolCalls, durationMs } = result;
  return {
    content: `${text}\n\n(To continue this agent, pass resume: "${name}".)`,
    isError: outcome !== "completed",
    display: {
      summary: `${plural(toolCalls, "call")} · ${tokenCount(totalTokens)} tokens`,
      view: { kind: "markdown", text },
      data: {
        status: outcome,
        agentId: name,
        prompt,
        content: toBlocks(text),
        totalTokens,
        totalDurationMs: durationMs,
        totalToolUseCount: toolCalls,
      },
    },
  };
}

/** Runs a skill in a subagent. Resolves to its report, or to a note that it has started. */
export async function runFork(
  { name, content, agent, background, effort, prepare }: Fork,
  turn: Turn,
): Promise<string> {
  const subagent = createSubagent(turn, { description: name, subagent_type: agent, effort });
  const run = { id: crypto.randomUUID(), prompt: content, prepare };
  if (!background) return (await runWithin(turn, subagent, run)).text;
  void subagent.run({ ...run, background });
  return `${name} is running in the background as ${subagent.name}. Its report will come when it finishes.`;
}

/** Another agent's subagent may have permissions that this one lacks. */
function ownSubagent(turn: Turn, id: string): Subagent {
  const { agent } = turn;
  const subagent = agent.runtime.use(roster).get(id);
  if (subagent.parent !== agent) throw new Failure(`${id} is not yours to resume.`, { fix: "Start a new agent." });
  if (!subagent.running) subagent.starter = turn;
  return subagent;
}
