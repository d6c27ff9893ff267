import * as z from "zod";
import { clipMiddle, oneLine } from "../../platform/text.ts";
import { type JsonObject, jsonIn } from "../../protocol/json.ts";
import type { Hook } from "./definition.ts";
import { HOOK_EVENTS } from "./events.ts";

/** How much of any one text reaches the model or the screen. */
const MAX_TEXT_BYTES = 10_000;
const NO_REASON = "It gave no reason.";

/** What a hook of any type gave back, in a command's terms. */
export interface Output {
  stdout: string;
  stderr: string;
  exitCode?: number;
  /** Why it gave no answer at all. */
  failure?: string;
}

/** What one hook said. */
export interface Answer {
  /** Why it blocks. */
  block?: string;
  /** Why the turn must end. */
  stop?: string;
  advice?: { decision: "allow" | "ask"; reason?: string };
  context?: string;
  /** For the user. */
  message?: string;
  failure?: string;
  /** `hookSpecificOutput`. */
  specific: JsonObject;
}

const prose = z
  .string()
  .transform((text) => clipMiddle(text.trim(), MAX_TEXT_BYTES) || undefined)
  .nullish();

const outputSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: prose,
  systemMessage: prose,
  decision: z.enum(["approve", "block"]).nullish(),
  reason: prose,
  hookSpecificOutput: z
    .looseObject({
      hookEventName: z.string().optional(),
      permissionDecision: z.enum(["allow", "deny", "ask", "defer"]).nullish(),
      permissionDecisionReason: prose,
      additionalContext: prose,
      updatedInput: z.looseObject({}).nullish(),
    })
    .nullish(),
});

export function answerOf(hook: Hook, { stdout, stderr, exitCode = 0, failure }: Output): Answer {
  const said = prose.parse(stderr);
  if (failure) return failed(hook, failure);
  const answer = fromStdout(hook, stdout.trim());
  if (exitCode === 2) return { specific: {}, block: said ?? answer.block ?? NO_REASON };
  if (exitCode === 0) return answer;
  // A hook that failed may still refuse, but it allows and changes nothing.
  if (answer.block && !answer.failure) return { specific: {}, block: answer.block };
  return failed(hook, `exit code ${exitCode}${said ? `: ${oneLine(said, 400)}` : ""}`);
}

function failed({ event, handler }: Hook, failure: string): Answer {
  const closed = handler.onFailure === "block" || event.startsWith("Worktree");
  return { specific: {}, failure, block: closed ? `The hook failed: ${failure}` : undefined };
}

function fromStdout(hook: Hook, stdout: string): Answer {
  const { event } = hook;
  const plainContext = HOOK_EVENTS[event]?.plainContext;
  const json = stdout.startsWith("{") ? jsonIn(stdout) : undefined;
  if (json === undefined) {
    if (plainContext) return { specific: {}, context: prose.parse(stdout) ?? undefined };
    if (stdout.startsWith("{")) return failed(hook, "its output is not valid JSON");
    return { specific: event === "WorktreeCreate" && stdout ? { worktreePath: stdout.split("\n").at(-1) } : {} };
  }
  const { data, error } = outputSchema.safeParse(json, { jitless: true });
  if (!data) return failed(hook, `its output is not valid at ${error.issues.map(({ path }) => path.join("."))}`);
  const { hookEventName = event, additionalContext, ...specific } = data.hookSpecificOutput ?? {};
  const decision = specific.permissionDecision ?? (data.decision === "approve" ? "allow" : undefined);
  const reason = specific.permissionDecisionReason ?? data.reason ?? undefined;
  const block = decision === "deny" || data.decision === "block" ? (reason ?? NO_REASON) : undefined;
  if (hookEventName !== event && !block) return failed(hook, `its output is for ${hookEventName}`);
  return {
    block,
    stop: data.continue === false ? (data.stopReason ?? NO_REASON) : undefined,
    // A call cannot be put off for a later run, so "defer" leaves it to the user.
    advice: decision && decision !== "deny" ? { decision: decision === "allow" ? "allow" : "ask", reason } : undefined,
    context: additionalContext ?? undefined,
    message: data.systemMessage ?? undefined,
    specific,
  };
}

/** Several hooks' answers as one: every reason is kept, asking beats allowing, and otherwise the last one wins. */
export function combine(answers: readonly Answer[]): Answer {
  const all = (key: "block" | "stop" | "context"): string | undefined =>
    [...new Set(answers.flatMap((answer) => answer[key] ?? []))].join("\n") || undefined;
  const advice = answers.flatMap((answer) => answer.advice ?? []);
  return {
    block: all("block"),
    stop: all("stop"),
    context: all("context"),
    advice: advice.find(({ decision }) => decision === "ask") ?? advice[0],
    specific: Object.assign({}, ...answers.map(({ specific }) => specific)),
  };
}
