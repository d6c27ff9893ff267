import type { Agent } from "../../agent/agent.ts";
import type { Turn } from "../../agent/turn.ts";
import { type Answer, answerOf, type Output } from "../../extensions/hooks/answer.ts";
import { describeHandler, type Hook, readHooks } from "../../extensions/hooks/definition.ts";
import { HOOK_EVENTS, PARTING_SECS } from "../../extensions/hooks/events.ts";
import { waitFor } from "../../platform/process.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { toProblem } from "../../protocol/problem.ts";
import { currentFolder } from "../../tools/paths.ts";
import { hookSources } from "./added.ts";
import { runHandler } from "./handlers.ts";
import { transcript } from "./transcript.ts";

/** A quicker hook would only make the spinner's text flicker. */
const SHOW_AFTER_MS = 300;

export interface Occasion {
  /** The names that a matcher may match, where the event's own field is not all of them. */
  subjects?: string[];
  /** Whether a hook's `if` rule holds. Without this, such a hook does not run. */
  holds?(rule: string): Promise<boolean>;
  signal?: AbortSignal;
  /** Books what a model hook spends. */
  turn?: Turn;
}

/** What a session remembers of its hooks. */
class Runs {
  /** The keys of `once` hooks that have run or are running. */
  readonly spent = new Set<string>();
  readonly reported = new Set<string>();
  readonly background = new Set<Promise<unknown>>();
  readonly closed = new AbortController();

  async [Symbol.asyncDispose](): Promise<void> {
    await waitFor(Promise.all(this.background), PARTING_SECS * 1000);
    this.closed.abort();
    await Promise.all(this.background);
  }
}

const runs = (): Runs => new Runs();

/** Every hook in force. Each mistake in one is reported once. */
function allHooks(agent: Agent): Hook[] {
  return hookSources(agent).flatMap((source) => {
    const { hooks, problems } = readHooks(source);
    for (const problem of problems) warnOnce(agent, problem);
    return hooks;
  });
}

export function hooksFor(agent: Agent, event: string): Hook[] {
  return allHooks(agent).filter((hook) => hook.event === event);
}

export function warnOnce({ runtime }: Agent, warning: string): void {
  const { reported } = runtime.use(runs);
  if (!reported.has(warning)) runtime.notify("warning", warning);
  reported.add(warning);
}

/** Runs an event's matching hooks side by side, and gives their answers in the order that they are defined in. */
export async function fire(agent: Agent, event: string, data: JsonObject, occasion: Occasion = {}): Promise<Answer[]> {
  const field = HOOK_EVENTS[event]?.subject;
  const subjects = occasion.subjects ?? (field ? [String(data[field] ?? "")] : []);
  const { spent, background, closed } = agent.runtime.use(runs);
  const chosen = new Map<string, Hook>();
  for (const hook of hooksFor(agent, event)) {
    const rule = hook.handler.if;
    if ((field && !subjects.some(hook.matches)) || (rule && !(await occasion.holds?.(rule)))) continue;
    if (!spent.has(hook.key)) chosen.set(hook.key, hook);
    if (hook.handler.once) spent.add(hook.key);
  }
  if (chosen.size === 0) return [];

  const input = { ...commonInput(agent), hook_event_name: event, ...data };
  const name = [event, ...subjects.slice(0, 1)].join(":");
  const waited: Promise<Answer>[] = [];
  for (const hook of chosen.values()) {
    if (!hook.handler.async) {
      waited.push(run(agent, hook, input, name, occasion));
      continue;
    }
    const later: Promise<unknown> = run(agent, hook, input, name, { signal: closed.signal }).then((answer) => {
      background.delete(later);
      passContext(agent, event, answer);
    });
    background.add(later);
  }

  const text = [...chosen.values()].find(({ handler }) => handler.statusMessage)?.handler.statusMessage;
  const answers = Promise.all(waited);
  if ((await waitFor(answers, SHOW_AFTER_MS)) === "done") return answers;
  agent.emit({ type: "activity", text: text ?? `Running ${event} hooks` });
  return answers.finally(() => agent.emit({ type: "activity", text: null }));
}

export function passContext(agent: Agent, event: string, { context }: Answer): void {
  if (context) agent.remind(`From a ${event} hook:\n${context}`);
}

export function modelName({ model, agent }: Turn): string | undefined {
  return (model ?? agent.choice.model)?.name;
}

/** Brings the agent's transcript up to date, and gives its path. */
export function transcriptPath(agent: Agent): string {
  const file = agent.use(transcript);
  try {
    file.update();
  } catch (error) {
    warnOnce(agent, `Could not write the transcript for hooks: ${toProblem(error).message}`);
  }
  return file.path;
}

function commonInput(agent: Agent): JsonObject {
  const { runtime, id } = agent;
  return {
    session_id: runtime.status.sessionId,
    transcript_path: transcriptPath(agent.main),
    cwd: currentFolder(agent),
    permission_mode: runtime.status.mode,
    ...(agent.parent && { agent_id: id, agent_type: agent.type }),
  };
}

/** Never rejects: a hook that cannot run has failed. */
async function run(agent: Agent, hook: Hook, input: JsonObject, name: string, occasion: Occasion): Promise<Answer> {
  const { runtime } = agent;
  const { event, handler, timeoutMs } = hook;
  const heading = { id: crypto.randomUUID(), event, name };
  agent.emit({ type: "hook-start", ...heading });

  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([timeout, occasion.signal ?? runtime.use(runs).closed.signal]);
  const output = await runHandler(hook, input, { agent, signal, turn: occasion.turn }).catch((error): Output => {
    const stopped = timeout.aborted ? `it timed out after ${timeoutMs / 1000} s` : "it was cancelled";
    return { stdout: "", stderr: "", failure: signal.aborted ? stopped : toProblem(error).message };
  });
  const answer = answerOf(hook, output);
  const cancelled = output.failure !== undefined && signal.aborted;
  agent.emit({
    type: "hook-end",
    ...heading,
    stdout: agent.redact(output.stdout),
    stderr: agent.redact(output.failure ?? output.stderr),
    exitCode: output.exitCode,
    outcome: cancelled ? "cancelled" : answer.failure || output.exitCode ? "error" : "success",
  });

  if (answer.failure) runtime.use(runs).spent.delete(hook.key);
  if (answer.message) runtime.notify("info", agent.redact(answer.message));
  const blocks = HOOK_EVENTS[event]?.blocks && !handler.async;
  const trouble = answer.failure ?? (blocks ? undefined : answer.block);
  if (trouble && (!cancelled || timeout.aborted))
    runtime.notify("warning", agent.redact(`The ${name} hook (${describeHandler(handler)}) failed: ${trouble}`));
  return blocks ? answer : { ...answer, block: undefined };
}
