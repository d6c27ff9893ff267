import { clipMiddle } from "../platform/text.ts";
import type { Access, CallHeading, ToolDisplay } from "../protocol/call.ts";
import { toBlocks } from "../protocol/content.ts";
import type { ResultMessage } from "../protocol/entry.ts";
import type { Permission, PermissionAnswer } from "../protocol/interaction.ts";
import { mapStrings } from "../protocol/json.ts";
import { problemText, toProblem } from "../protocol/problem.ts";
import type { Agent } from "./agent.ts";
import { currentModel } from "./attempt.ts";
import { type Call, Denied, Stopped } from "./policy.ts";
import { redactBlocks } from "./prompt.ts";
import type { ToolOutput } from "./tool.ts";
import type { Turn } from "./turn.ts";

const MAX_RESULT_BYTES = 60_000;
const MIN_RESULT_BYTES = 1000;
/** Half of what the system prompt and tools leave of the window, at a cautious three bytes a token. */
const RESULT_BYTES_PER_FREE_TOKEN = 1.5;
/** Room for a tool's own notes around output that it has already cut to size. */
const RESULT_SLACK_BYTES = 1000;

/** A call's result, and the reason to end the turn if a policy gave one. */
export interface Outcome {
  result: ResultMessage;
  stop?: Stopped;
}

/** Takes a call through policies, permission and execution. Whatever happens, it resolves to a result. */
export async function runCall(turn: Turn, call: Call): Promise<Outcome> {
  const { agent, signal } = turn;
  const free = (await currentModel(turn).window()) - agent.prefix().tokens;
  const maxBytes = Math.min(
    MAX_RESULT_BYTES,
    Math.max(MIN_RESULT_BYTES, Math.floor(free * RESULT_BYTES_PER_FREE_TOKEN)),
  );
  let output: ToolOutput;
  let error: unknown;
  let durationMs = 0;
  try {
    signal.throwIfAborted();
    for (const policy of agent.policies) await policy.beforeCall?.(call, turn);
    await authorize(turn, call, call.access);
    for (const policy of agent.policies) await policy.beforeRun?.(call, turn);

    agent.emit({ type: "call-start", ...headingOf(agent, call), input: redactDeep(agent, call.input) });
    const started = performance.now();
    output = await execute(turn, call, maxBytes).catch((thrown: unknown) => {
      error = thrown;
      return errorOutput(turn, thrown);
    });
    durationMs = Math.round(performance.now() - started);
    for (const policy of agent.policies) {
      // Each gets its turn whatever the others do, since some hold what others wait for.
      try {
        await policy.afterRun?.(call, output, turn);
      } catch (thrown) {
        if (thrown instanceof Stopped) error = thrown;
        else if (!signal.aborted) agent.runtime.notify("warning", toProblem(thrown));
      }
    }
  } catch (thrown) {
    error = thrown;
    output = errorOutput(turn, thrown);
  }

  if (error instanceof Denied) {
    const input = redactDeep(agent, call.input);
    turn.denials.push({
      callId: call.id,
      name: call.tool.name,
      input,
      reason: agent.redact(problemText(error.problem)),
    });
  }
  const failure = error instanceof Denied ? "denied" : signal.aborted ? "interrupted" : "failed";
  const content = redactBlocks(agent, toBlocks(output.content)).map((block) =>
    block.type === "text" ? { ...block, text: clipMiddle(block.text, maxBytes + RESULT_SLACK_BYTES) } : block,
  );
  const result: ResultMessage = {
    kind: "result",
    ...headingOf(agent, call),
    content,
    status: output.isError ? failure : "ok",
    durationMs,
    display: redactDeep<ToolDisplay | undefined>(agent, output.display),
  };
  return { result, stop: error instanceof Stopped ? error : undefined };
}

/** Throws `Denied` unless every policy lets `access` go ahead. */
export async function authorize(turn: Turn, call: Call, access: Access[]): Promise<void> {
  for (const policy of turn.agent.policies) await policy.authorize?.(call, access, turn);
  turn.signal.throwIfAborted();
}

/** Puts an approval to the policies that can answer it, and failing those to the user. */
export async function askApproval(turn: Turn, permission: Permission, signal = turn.signal): Promise<PermissionAnswer> {
  for (const policy of turn.agent.policies) {
    const answer = await policy.approve?.(permission, turn);
    if (answer) return answer;
  }
  return turn.agent.runtime.ask(permission, signal);
}

export function headingOf(agent: Agent, { id, tool, label }: Call): CallHeading {
  return { callId: id, name: tool.name, label: agent.redact(label), category: tool.category };
}

async function execute(turn: Turn, call: Call, maxBytes: number): Promise<ToolOutput> {
  const { agent, signal } = turn;
  signal.throwIfAborted();
  return call.tool.run(call.input, {
    agent,
    turn,
    signal,
    maxBytes,
    callId: call.id,
    amended: call.amended,
    progress: (tail) => agent.emit({ type: "call-progress", callId: call.id, tail: agent.redact(tail) }),
    authorize: (access) => authorize(turn, call, access),
  });
}

function errorOutput({ signal }: Turn, error: unknown): ToolOutput {
  const interrupted = signal.aborted && !(error instanceof Denied);
  return { content: interrupted ? "The user interrupted this call." : problemText(toProblem(error)), isError: true };
}

export function redactDeep<Value>(agent: Agent, value: Value): Value {
  return mapStrings(value, (text) => agent.redact(text));
}
