import { oneLine } from "../../platform/text.ts";
import { textOf } from "../../protocol/content.ts";
import { isMessage } from "../../protocol/entry.ts";
import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";

const MESSAGE_COLUMNS = 400;
const PLAIN_STATUS = ["mode", "think", "effort", "context", "mcpServers"];

/** What `/diagnostics on` adds to the log. The only text in it is that of warnings and errors. */
export class Detail {
  /** When each agent's unanswered request left. */
  private readonly waiting = new Map<string, number>();

  constructor(private readonly redact: (text: string) => string) {}

  /** Fields for the event's record, or a record of its own. */
  of(event: Event): JsonObject | undefined {
    switch (event.type) {
      case "turn-start":
        return { event: "turn-start" };
      case "step-start":
        this.waiting.set(event.agent, performance.now());
        return undefined;
      case "text":
      case "reasoning":
      case "call-delta":
        return this.firstToken(event.agent);
      case "call-start":
        return {
          event: "call-start",
          tool: event.name,
          fields: Object.keys(event.input),
          bytes: Buffer.byteLength(JSON.stringify(event.input)),
        };
      case "entry": {
        const { entry } = event;
        if (!isMessage(entry) || entry.kind === "assistant") return undefined;
        const bytes = Buffer.byteLength(entry.kind === "reminder" ? entry.text : textOf(entry.content));
        return entry.kind === "result" ? { bytes } : { event: entry.kind === "user" ? "prompt" : "reminder", bytes };
      }
      case "hook-start":
        return { event: "hook-start", name: event.event };
      case "interaction":
        return { event: "question", kind: event.interaction.kind };
      case "interaction-end":
        return { event: "answer" };
      case "status": {
        const changes = Object.entries(event.change).filter(([key]) => PLAIN_STATUS.includes(key));
        return changes.length > 0 ? { event: "status", ...Object.fromEntries(changes) } : undefined;
      }
      case "notice":
        return event.level === "info" ? undefined : this.message(event);
      case "retry":
        return this.message(event.failure);
      case "turn-end":
        return { ...this.message(event.result.problem), rss_mb: Math.round(process.memoryUsage.rss() / 1e6) };
      default:
        return undefined;
    }
  }

  private firstToken(agent: string): JsonObject | undefined {
    const since = this.waiting.get(agent);
    this.waiting.delete(agent);
    return since === undefined ? undefined : { event: "first-token", ms: Math.round(performance.now() - since) };
  }

  private message(problem?: { message: string }): JsonObject | undefined {
    try {
      return problem && { message: oneLine(this.redact(problem.message), MESSAGE_COLUMNS) };
    } catch {
      // The problem may be the very file that redaction needs.
      return undefined;
    }
  }
}
