import { findTool } from "../../agent/call.ts";
import { type Call, Denied } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { plural } from "../../platform/text.ts";
import { callsOf } from "../../protocol/content.ts";
import type { Message } from "../../protocol/entry.ts";
import { roster } from "../subagents/roster.ts";
import { subagentModel } from "../subagents/task.ts";
import { type TaskInput, taskTool } from "../subagents/task-tool.ts";
import { guardSpend } from "./guard.ts";
import { ratePerToken } from "./prices.ts";
import { sayOnce } from "./purse.ts";

/** By reply: the ids of its Task calls that may not run. They share one question. */
const refusals = new WeakMap<Message, Promise<string[]>>();

/** Throws `Denied` for a Task call that is part of a fan-out which the user cancels or caps. */
export async function guardTask(call: Call, turn: Turn): Promise<void> {
  const { agent } = turn;
  const reply = agent.context.messages.findLast((message) => message.kind === "assistant");
  if (!reply) return;
  const refused = await refusals.getOrInsertComputed(reply, async () => {
    const tasks = callsOf(reply.content).filter(({ name }) => findTool(agent, name) === taskTool);
    const allowed = await allow(tasks.length, call.input as TaskInput, turn);
    return tasks.slice(Math.max(allowed, 0)).map(({ id }) => id);
  });
  if (refused.includes(call.id)) {
    throw new Denied(`To save money, the user capped agents at ${agent.runtime.use(roster).thrift.limit}.`, {
      fix: "Do this part yourself, or leave it out and say so.",
    });
  }
}

async function allow(tasks: number, input: TaskInput, turn: Turn): Promise<number> {
  const { agent } = turn;
  const { members, thrift } = agent.runtime.use(roster);
  const running = members.filter((member) => member.running && member.parent === agent).length;
  const wanted = running + tasks;
  if (wanted < 2) return tasks;
  // An unknown type or model is that call's own error, which must not fail its neighbours.
  const model = await Promise.try(() => subagentModel(turn, input)).catch(() => subagentModel(turn, {}));
  const { count } = await guardSpend(turn, { what: `${plural(wanted, "agent")} in parallel`, count: wanted, model });

  const { notices, parallel_agents } = agent.settings.spend;
  const thrifty = thrift.model !== undefined || thrift.limit !== undefined;
  if (notices && !thrifty && count >= parallel_agents && (await ratePerToken(model, agent.runtime)) !== 0) {
    sayOnce(agent, "parallel", "info", {
      message: `${count} agents are working, and each pays for a context of its own.`,
      fix: "/usage cheaper gives subagents a cheaper model.",
    });
  }
  return count - running;
}
