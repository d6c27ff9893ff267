import type { Entry } from "../../protocol/entry.ts";
import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";

/** What the log says of an event: names, counts and outcomes, and never text that a person or model wrote. */
export function recordOf(event: Event): JsonObject | undefined {
  switch (event.type) {
    case "step-start":
      return { event: "request", model: event.model };
    case "retry":
      return {
        event: "retry",
        level: "warning",
        kind: event.failure.kind,
        status: event.failure.status,
        wait_ms: event.waitMs,
      };
    case "hook-end":
      return { event: "hook", name: event.event, outcome: event.outcome, exit_code: event.exitCode };
    case "notice":
      return event.level === "info" ? undefined : { event: "notice", level: event.level };
    case "entry":
      return entryRecord(event.entry);
    case "turn-end": {
      const { outcome, steps, toolCalls, durationMs, modelMs, problem } = event.result;
      const failure = problem && "kind" in problem ? { kind: problem.kind, status: problem.status } : {};
      return {
        event: "turn",
        level: outcome === "failed" ? "error" : undefined,
        outcome,
        steps,
        tool_calls: toolCalls,
        ms: durationMs,
        model_ms: modelMs,
        ...failure,
      };
    }
    default:
      return undefined;
  }
}

function entryRecord(entry: Entry): JsonObject | undefined {
  if (entry.kind === "assistant") return { event: "reply", model: entry.model, stop: entry.stop, usage: entry.usage };
  if (entry.kind === "result")
    return {
      event: "call",
      tool: entry.name,
      status: entry.status,
      ms: entry.durationMs,
      exit: entry.display?.exitCode,
    };
  return entry.kind === "compaction"
    ? { event: "compaction", trigger: entry.trigger, tokens_before: entry.tokensBefore }
    : undefined;
}

const TOPICS: Record<string, string> = {
  request: "api",
  reply: "api",
  retry: "api",
  "first-token": "api",
  call: "tools",
  "call-start": "tools",
  hook: "hooks",
  "hook-start": "hooks",
};

/** `filter` names events or their topics: those to keep, and after a "!" those to leave out. */
export function passes({ event }: JsonObject, filter: readonly string[]): boolean {
  const names = [String(event), TOPICS[String(event)]];
  const wanted = filter.filter((word) => !word.startsWith("!"));
  return (
    !names.some((name) => filter.includes(`!${name}`)) &&
    (wanted.length === 0 || wanted.some((word) => names.includes(word)))
  );
}
