import { apiUsage } from "../../protocol/api-blocks.ts";
import { callsOf, textOf } from "../../protocol/content.ts";
import type { Entry } from "../../protocol/entry.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import type { Interaction } from "../../protocol/interaction.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { problemText } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import { totalSpend } from "../../protocol/usage.ts";
import { answerWithVerdict } from "../../protocol/verdict.ts";
import { bareText } from "../../view/bare.ts";
import type { ApiEvent } from "./events.ts";

/** Turns a session's events into those of the HTTP API. */
export class Translator {
  /** The input of each call that has not started, since a refused one never does. */
  private readonly unstarted = new Map<string, JsonObject>();
  /** What the turn's command has shown. */
  private shown: string[] = [];

  /** With `whole`, the events hold no pieces of replies, so each reply's text comes from its entry. */
  constructor(
    public status: Partial<Status>,
    private readonly whole = false,
  ) {}

  translate(event: Event): ApiEvent[] {
    const agent = event.agent === MAIN_AGENT ? undefined : event.agent;
    switch (event.type) {
      case "text":
      case "reasoning":
        return agent ? [] : [{ type: event.type, text: event.text }];
      case "retry":
        return agent
          ? []
          : [{ type: "retry", message: event.failure.message, attempt: event.attempt, wait_ms: event.waitMs }];
      case "call-start":
        this.unstarted.delete(event.callId);
        return [{ type: "tool_start", id: event.callId, name: event.name, input: event.input, agent }];
      case "call-progress":
        return [{ type: "tool_progress", id: event.callId, text: event.tail, agent }];
      case "entry":
        return this.entry(event.entry, agent);
      case "notice":
        return [{ type: event.level, message: event.message, fix: event.fix }];
      case "view": {
        const message = bareText(event.view);
        if (this.status.busy) this.shown.push(message);
        return [{ type: "info", message }];
      }
      case "interaction":
        return [requestEvent(event.interaction)];
      case "interaction-end":
        return [{ type: "request_done", request_id: event.id }];
      case "status":
        return agent ? [] : this.change(event.change);
      case "turn-end": {
        if (agent) return [];
        const { problem } = event.result;
        const done = this.turnDone(event.result);
        return problem ? [{ type: "error", message: problem.message, fix: problem.fix }, done] : [done];
      }
      case "reset":
        return [{ type: "reset", session_id: this.status.sessionId ?? "" }];
      case "closed":
        return [{ type: "closed" }];
      default:
        return [];
    }
  }

  private entry(entry: Entry, agent?: string): ApiEvent[] {
    const events: ApiEvent[] = [];
    if (entry.kind === "assistant") {
      for (const { id, input } of callsOf(entry.content)) this.unstarted.set(id, input);
      for (const block of this.whole && !agent ? entry.content : [])
        if (block.type !== "call") events.push({ type: block.type, text: block.text });
      const { usage } = entry;
      if (usage) events.push({ type: "usage", ...apiUsage(usage), cost_usd: usage.costUsd ?? null, agent } as ApiEvent);
    } else if (entry.kind === "result") {
      const { callId: id, name, content, status, display } = entry;
      const input = this.unstarted.get(id);
      if (input) events.push({ type: "tool_start", id, name, input, agent });
      this.unstarted.delete(id);
      const shown = { summary: display?.summary, changes: display?.changes, exit_code: display?.exitCode, status };
      events.push({ type: "tool_end", id, output: textOf(content), is_error: status !== "ok", display: shown, agent });
    } else if (entry.kind === "compaction" && !agent) {
      events.push({ type: "compacted", trigger: entry.trigger, tokens_before: entry.tokensBefore });
    }
    return events;
  }

  private change(change: Partial<Status>): ApiEvent[] {
    const before = this.status.agents ?? [];
    const { busy, mode, todos, agents = before } = change;
    this.status = { ...this.status, ...change };
    const changed = agents.filter(({ id, state }) => !before.some((one) => one.id === id && one.state === state));
    // One that ends well only leaves the list.
    const finished = before
      .filter(({ id, state }) => (state === "running" || state === "waiting") && !agents.some((one) => one.id === id))
      .map((one) => ({ ...one, state: "done" as const }));
    const events = [...changed, ...finished]
      .filter(({ background }) => background)
      .map(
        ({ id, name, description, state }): ApiEvent => ({ type: "background_agent", id, name, description, state }),
      );
    if (busy !== undefined) events.push({ type: "busy", busy });
    if (mode) events.push({ type: "mode", mode });
    if (todos) events.push({ type: "todos", todos });
    return events;
  }

  turnDone(result: TurnResult): ApiEvent {
    const { outcome, problem, steps, structured, verdict } = result;
    const { costUsd, priceUnknown } = totalSpend(this.status.spend ?? {});
    const text = steps === 0 && this.shown.length > 0 ? this.shown.join("\n") : result.text;
    this.shown = [];
    return {
      type: "turn_done",
      result: answerWithVerdict({ text, verdict }),
      output: structured ?? null,
      error: problem ? problemText(problem) : null,
      interrupted: outcome === "interrupted" || outcome === "withdrawn",
      total_cost_usd: costUsd,
      price_unknown: priceUnknown,
      verified: verdict?.verified,
    };
  }
}

export function requestEvent(asked: Interaction): ApiEvent {
  const request_id = asked.id;
  if (asked.kind === "permission") {
    const { name: tool, label, view, reason, input, always } = asked;
    const detail = bareText(view);
    return { type: "permission_request", request_id, tool, label, detail, reason, input, always: always?.label };
  }
  const question = { type: "question", request_id, question: asked.title } as const;
  if (asked.kind === "input") return { ...question, options: [] };
  const detail = asked.view && bareText(asked.view);
  return asked.kind === "confirm"
    ? { ...question, options: ["yes", "no"], detail }
    : { ...question, options: asked.options.map(({ label }) => label), detail, multiple: asked.multiple };
}
