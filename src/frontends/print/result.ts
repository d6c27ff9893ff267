import { apiUsage } from "../../protocol/api-blocks.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { type Problem, problemText } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import { succeeded, type TurnResult } from "../../protocol/turn.ts";
import { NO_SPEND, type Spend, totalSpend } from "../../protocol/usage.ts";

export interface Ending extends TurnResult {
  /** The turn ended while the model's calls were being run. */
  duringCalls?: boolean;
  /** How often the model was done and had to go on, as a Stop hook can ask. */
  sentBack?: number;
}

export function exitCodeOf(result: Pick<TurnResult, "outcome" | "verdict">): number {
  if (!succeeded(result)) return 1;
  return result.verdict?.verified === false ? 3 : 0;
}

/** Claude Code's `is_error`, which a missing structured answer does not set. */
export function isError(result: Pick<TurnResult, "outcome" | "problem">): boolean {
  return !succeeded(result) && result.problem?.code !== "no-structured-output";
}

/** The `result` for a message that could not be read. */
export function refusalMessage(problem: Problem, status: Status): JsonObject {
  const counts = { steps: 0, toolCalls: 0, durationMs: 0, modelMs: 0, waitedMs: 0 };
  return resultMessage(
    { outcome: "failed", text: "", problem, denials: [], spend: NO_SPEND, ...counts },
    status,
    "turn",
  );
}

/** "ollama/qwen3" is "qwen3". */
export function modelName(spec: string): string {
  return spec.slice(spec.indexOf("/") + 1);
}

/** Claude Code's `result` message. Costs are always the session's; `counts` says what the other numbers cover. */
export function resultMessage(result: Ending, status: Status, counts: "turn" | "session"): JsonObject {
  const session = totalSpend(status.spend);
  const whole = counts === "session";
  const time = whole ? status.time : result;
  // Claude Code counts each message to the model. Earlier prompts and compactions count by their requests.
  const asked =
    result.steps > 0 || result.outcome === "interrupted" || (result.problem !== undefined && "kind" in result.problem);
  const turns = Number(asked) + result.toolCalls + (result.sentBack ?? 0);
  return {
    type: "result",
    ...ending(result),
    num_turns: whole ? Math.max(session.requests - result.steps, 0) + turns : turns,
    tool_calls: whole ? status.toolCalls : result.toolCalls,
    duration_ms: time.durationMs,
    duration_api_ms: time.modelMs,
    total_cost_usd: session.costUsd,
    price_unknown: session.priceUnknown,
    usage: apiUsage(whole ? session : result.spend),
    modelUsage: Object.fromEntries(
      Object.entries(status.spend).map(([spec, spend]) => [modelName(spec), modelUsage(spec, spend, status)]),
    ),
    permission_denials: result.denials.map(({ name, callId, input }) => ({
      tool_name: name,
      tool_use_id: callId,
      tool_input: input,
    })),
    structured_output: result.structured,
    verification: result.verdict && {
      verified: result.verdict.verified,
      summary: result.verdict.line,
      checks: result.verdict.checks.map(({ durationMs, ...check }) => ({ ...check, duration_ms: durationMs })),
    },
  };
}

function ending({ outcome, text, problem, steps, duringCalls }: Ending): JsonObject {
  const why = problem ? problemText(problem) : "The turn was interrupted.";
  const error = (subtype: string, reason: string): JsonObject => ({
    subtype,
    is_error: true,
    errors: [why],
    stop_reason: duringCalls ? "tool_use" : null,
    terminal_reason: reason,
  });
  switch (problem?.code === "no-structured-output" ? "completed" : outcome) {
    case "completed":
      return {
        subtype: "success",
        is_error: false,
        result: text,
        api_error_status: null,
        stop_reason: duringCalls ? "tool_use" : steps > 0 ? "end_turn" : null,
        terminal_reason: "completed",
      };
    case "stopped":
      return {
        subtype: "success",
        is_error: false,
        result: text || why,
        api_error_status: null,
        stop_reason: duringCalls ? "tool_use" : null,
        terminal_reason: "hook_stopped",
      };
    case "step-limit":
      return error("error_max_turns", "max_turns");
    case "interrupted":
    case "withdrawn":
      return error("error_during_execution", duringCalls ? "aborted_tools" : "aborted_streaming");
    case "failed":
      if (problem?.code === "budget") return error("error_max_budget_usd", "budget_exhausted");
      if (problem?.code === "invalid-structured-output")
        return error("error_max_structured_output_retries", "structured_output_retry_exhausted");
      // Claude Code calls a failed request a "success" with `is_error` set, and scripts rely on that.
      return problem && "kind" in problem
        ? {
            subtype: "success",
            is_error: true,
            result: why,
            api_error_status: problem.status ?? null,
            stop_reason: null,
            terminal_reason: "api_error",
          }
        : error("error_during_execution", "error");
  }
}

function modelUsage(spec: string, spend: Spend, { model, context }: Status): JsonObject {
  return {
    inputTokens: spend.input,
    outputTokens: spend.output,
    cacheReadInputTokens: spend.cacheRead,
    cacheCreationInputTokens: spend.cacheWrite,
    costUSD: spend.costUsd,
    contextWindow: spec === model?.spec ? context?.window : undefined,
  };
}
