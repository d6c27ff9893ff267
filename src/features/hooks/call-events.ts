import type { Agent } from "../../agent/agent.ts";
import { type Call, Denied, Stopped } from "../../agent/policy.ts";
import type { ToolOutput } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import { type Answer, combine } from "../../extensions/hooks/answer.ts";
import { PARTING_SECS } from "../../extensions/hooks/events.ts";
import { mcpBlocks } from "../../protocol/api-blocks.ts";
import { textOf, toBlocks } from "../../protocol/content.ts";
import { decisionAnswer, suggestionsOf } from "../../protocol/decision.ts";
import type { ResultMessage } from "../../protocol/entry.ts";
import type { Permission, PermissionAnswer } from "../../protocol/interaction.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { absolutePath, currentFolder } from "../../tools/paths.ts";
import { fire, modelName, type Occasion, passContext } from "./fire.ts";

/** A guard written for Claude Code's tools also sees the ones that do the same here. */
const ALSO_MATCHES: Record<string, string[]> = {
  MultiEdit: ["Edit"],
  apply_patch: ["Edit", "Write"],
  Task: ["Agent"],
  Agent: ["Task"],
};

/** The calls of the reply that is being worked on. */
interface Batch {
  turn?: Turn;
  calls: Map<string, Call>;
  /** Where the shell was before the latest call. */
  folder?: string;
}

const batches = (): { batch: Batch } => ({ batch: { calls: new Map() } });

function batchOf(turn: Turn): Batch {
  const held = turn.agent.use(batches);
  if (held.batch.turn !== turn) held.batch = { turn, calls: new Map() };
  return held.batch;
}

export function stopped(reason: string): Stopped {
  return new Stopped(`A hook stopped the turn: ${reason}`);
}

/** How hooks are matched against a call that is under way. */
export function occasionOf(agent: Agent, callId: unknown): Occasion {
  const { turn, calls } = agent.use(batches).batch;
  const call = calls.get(String(callId));
  if (!call || !turn) return {};
  const { name, aliases = [] } = call.tool;
  const subjects = [name, ...aliases, ...(ALSO_MATCHES[name] ?? [])];
  const holds = async (rule: string): Promise<boolean> =>
    (await import("./condition.ts")).ruleHolds(rule, call, subjects, turn);
  return {
    subjects,
    holds,
    turn,
    signal: turn.signal.aborted ? AbortSignal.timeout(PARTING_SECS * 1000) : turn.signal,
  };
}

/** Hooks count on an absolute `file_path`. A patch has none, so they hear of it once for each file. */
function inputsOf({ tool, input, access }: Call, agent: Agent): JsonObject[] {
  for (const key of ["file_path", "notebook_path"]) {
    const path = input[key];
    if (typeof path === "string") return [{ ...input, [key]: absolutePath(agent, path) }];
  }
  const written = tool.category === "edit" ? access.filter((one) => one.kind === "write") : [];
  return written.length > 0 ? written.map(({ path }) => ({ ...input, file_path: path })) : [input];
}

async function fireForCall(event: string, call: Call, turn: Turn, more: JsonObject = {}): Promise<Answer[]> {
  const { agent } = turn;
  const answers: Answer[] = [];
  for (const input of inputsOf(call, agent)) {
    const data = {
      tool_name: call.tool.name,
      tool_input: input,
      tool_use_id: call.id,
      model: modelName(turn),
      ...more,
    };
    answers.push(...(await fire(agent, event, data, occasionOf(agent, call.id))));
  }
  passContext(agent, event, combine(answers));
  return answers;
}

/** One hook's allowing one file of a patch says nothing of the others. */
function mayAllow(call: Call, { agent }: Turn): boolean {
  return inputsOf(call, agent).length === 1;
}

export async function beforeCall(call: Call, turn: Turn): Promise<void> {
  const batch = batchOf(turn);
  batch.calls.set(call.id, call);
  batch.folder = currentFolder(turn.agent);
  const { block, stop, advice, specific } = combine(await fireForCall("PreToolUse", call, turn));
  turn.signal.throwIfAborted();
  if (stop) throw stopped(turn.agent.redact(stop));
  if (block) throw new Denied(`A PreToolUse hook denied this call: ${block}`);
  if (isObject(specific.updatedInput)) await call.revise(specific.updatedInput);
  if (advice && (advice.decision === "ask" || mayAllow(call, turn))) call.advice = advice;
}

export async function approve({ callId, always }: Permission, turn: Turn): Promise<PermissionAnswer | undefined> {
  const call = batchOf(turn).calls.get(callId);
  if (!call) return undefined;
  const answers = await fireForCall("PermissionRequest", call, turn, { permission_suggestions: suggestionsOf(always) });
  turn.signal.throwIfAborted();
  const { block, stop } = combine(answers);
  if (stop) throw stopped(turn.agent.redact(stop));
  const decisions = answers.flatMap(({ specific }) => (specific.decision ? [decisionAnswer(specific.decision)] : []));
  const denial = decisions.find(({ decision }) => decision === "deny");
  if (!block && !denial) return mayAllow(call, turn) ? decisions.at(-1) : undefined;
  if (denial?.interrupt) turn.finished = true;
  throw new Denied(`A PermissionRequest hook denied this call: ${block ?? denial?.feedback ?? "It gave no reason."}`);
}

const startedAt = new WeakMap<Call, number>();

export function beforeRun(call: Call): void {
  startedAt.set(call, performance.now());
}

export async function afterRun(call: Call, output: ToolOutput, turn: Turn): Promise<void> {
  const { agent, signal } = turn;
  const batch = batchOf(turn);
  const text = textOf(toBlocks(output.content));
  const duration_ms = Math.round(performance.now() - (startedAt.get(call) ?? performance.now()));
  const [event, more] = output.isError
    ? ["PostToolUseFailure", { error: text, is_interrupt: signal.aborted }]
    : [
        "PostToolUse",
        { tool_response: output.display?.data ?? mcpBlocks(call.tool.name, toBlocks(output.content)) ?? text },
      ];
  const { block, stop, specific } = combine(await fireForCall(event, call, turn, { ...more, duration_ms }));

  const updated = specific.updatedToolOutput ?? specific.updatedMCPToolOutput;
  if (updated !== undefined && updated !== null) {
    output.content = outputText(updated);
    // What the hook took out must not live on in the screen's copy.
    output.display = { ...output.display, view: undefined, data: isObject(updated) ? updated : undefined };
  }
  if (block) output.content = [...toBlocks(output.content), ...toBlocks(`A ${event} hook says: ${block}`)];

  const folder = currentFolder(agent);
  if (call.tool.category === "shell" && batch.folder && folder !== batch.folder)
    await agent.announce("CwdChanged", { old_cwd: batch.folder, new_cwd: folder }, { signal });
  if (stop) throw stopped(agent.redact(stop));
}

/** A hook gives a tool's output back in the form that it got it in. */
function outputText(output: unknown): string {
  if (typeof output === "string") return output;
  if (Array.isArray(output)) return output.map(outputText).join("\n");
  const { stdout, stderr, text, content, file }: JsonObject = isObject(output) ? output : {};
  if (typeof stdout === "string") return [stdout, stderr].filter(Boolean).join("\n");
  const inner = text ?? content ?? file;
  return inner === undefined ? JSON.stringify(output) : outputText(inner);
}

export async function afterCalls(results: ResultMessage[], turn: Turn): Promise<void> {
  const { agent, signal } = turn;
  const batch = batchOf(turn);
  const tool_calls = results.map(({ name, callId, content }) => ({
    tool_name: name,
    tool_input: batch.calls.get(callId)?.input ?? {},
    tool_use_id: callId,
    tool_response: textOf(content),
  }));
  batch.calls.clear();
  const answer = combine(await fire(agent, "PostToolBatch", { tool_calls }, { turn, signal }));
  passContext(agent, "PostToolBatch", answer);
  const reason = answer.stop ?? answer.block;
  if (reason) throw stopped(agent.redact(reason));
}
