import type { Client } from "../../protocol/client.ts";
import type { ClientPayload } from "../../protocol/client-call.ts";
import type { Event } from "../../protocol/event.ts";
import { type Answer, type Interaction, unattendedAnswer } from "../../protocol/interaction.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { ApiEvent } from "./events.ts";
import type { Feed } from "./feed.ts";
import { notWaiting } from "./respond.ts";
import { requestEvent } from "./translate.ts";

const PATIENCE_MS = 10 * 60_000;
const UNAPPROVED = "Nobody approved this call within 10 minutes. Carry on without it, and say what is left undone.";
const UNANSWERED = "The program that runs this tool gave no result within 10 minutes.";

interface Request {
  event: ApiEvent;
  eventId: number;
  timer?: Timer;
}

/** The approvals, questions and tool calls that wait for a client. */
export class Waiting {
  /** By the session's own id for each. */
  private readonly requests = new Map<string, Request>();

  /** If `patient`, approvals and questions wait without limit. */
  constructor(
    private readonly client: Client,
    private readonly feed: Feed,
    private readonly patient: boolean,
  ) {}

  /** Those whose events lie at or before the cursor. */
  upTo(cursor: number): ApiEvent[] {
    return [...this.requests.values()].filter(({ eventId }) => eventId <= cursor).map(({ event }) => event);
  }

  /** Follows the event's translation into the feed. */
  follow(event: Event): void {
    if (event.type === "interaction") this.asked(event.interaction);
    if (event.type === "client-call" && event.call.name === "tool") this.called(event.call.id, event.call.payload);
    if (event.type === "interaction-end" || event.type === "client-call-cancelled") this.settle(event.id);
  }

  async reply(callId: string, value: JsonObject): Promise<void> {
    const [id] =
      this.requests.entries().find(([, { event }]) => event.type === "tool_call" && event.id === callId) ?? [];
    if (!id) throw notWaiting(callId);
    this.settle(id);
    await this.client.send("reply", { id, value });
  }

  private asked(interaction: Interaction): void {
    const { id } = interaction;
    const answer: Answer =
      interaction.kind === "permission"
        ? { decision: "deny", feedback: UNAPPROVED, verbatim: true }
        : unattendedAnswer(interaction);
    this.add(
      id,
      requestEvent(interaction),
      this.patient ? undefined : () => this.client.send("answer", { id, answer }),
    );
  }

  private called(id: string, { callId, name, input }: ClientPayload<"tool">): void {
    const event: ApiEvent = { type: "tool_call", id: callId, name, input };
    this.feed.add(event);
    this.add(id, event, () => this.reply(callId, { content: UNANSWERED, isError: true }));
  }

  private add(id: string, event: ApiEvent, giveUp?: () => unknown): void {
    this.requests.set(id, { event, eventId: this.feed.last, timer: giveUp && setTimeout(giveUp, PATIENCE_MS) });
  }

  private settle(id: string): void {
    const { event, timer } = this.requests.get(id) ?? {};
    clearTimeout(timer);
    this.requests.delete(id);
    if (event?.type === "tool_call") this.feed.add({ type: "request_done", request_id: event.id });
  }
}
