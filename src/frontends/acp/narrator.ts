import type { ClientCapabilities, ContentBlock, NoticeSeverity, SessionUpdate } from "@agentclientprotocol/sdk";
import { plural } from "../../platform/text.ts";
import type { Snapshot } from "../../protocol/client.ts";
import {
  type AssistantMessage,
  type Entry,
  type Logged,
  shownText,
  typedText,
  type UserMessage,
} from "../../protocol/entry.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import { type Problem, problemText } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import type { View } from "../../protocol/view.ts";
import { viewMarkdown } from "../../view/markdown/write.ts";
import { ToolCalls } from "./tool-calls.ts";

const LEVELS: Record<NoticeSeverity, string> = { info: "", warning: "Warning: ", error: "Error: " };

type ChunkKind = "user_message_chunk" | "agent_message_chunk" | "agent_thought_chunk";

/** Tells the editor what happens in a conversation, or what happened. */
export class Narrator {
  readonly calls: ToolCalls;
  /** The reply that is streaming. */
  private replyId: string = crypto.randomUUID();
  /** The last thing sent, if it was part of a message. */
  private last?: { kind: ChunkKind; messageId: string };
  private lastError?: string;

  constructor(
    session: { readonly status: Status },
    private readonly offers: ClientCapabilities,
    private readonly send: (update: SessionUpdate) => void,
  ) {
    this.calls = new ToolCalls(session, (update) => {
      this.last = undefined;
      send(update);
    });
  }

  follow(event: Event): void {
    if (event.type === "call-start") this.calls.start(event);
    else if (event.type === "call-progress") this.calls.progress(event.callId, event.tail);
    else if (event.type === "entry") this.calls.take(event.entry);
    else if (event.type === "notice") this.notice(event.level, event);
    // Of a subagent, the calls are shown. Its words reach the editor as the result of the call that started it.
    if (event.agent !== MAIN_AGENT) return;

    if (event.type === "step-start") this.replyId = crypto.randomUUID();
    else if (event.type === "text") this.text("agent_message_chunk", this.replyId, event.text);
    else if (event.type === "reasoning") this.text("agent_thought_chunk", `${this.replyId}:thought`, event.text);
    else if (event.type === "view") this.show(event.view);
    else if (event.type === "clipboard") this.show({ kind: "code", text: event.text });
    else if (event.type === "turn-end" && event.result.verdict) this.say(event.result.verdict.line);
    else if (event.type === "entry") this.entry(event.entry, false);
    else if (event.type === "retry")
      this.notice("warning", {
        message: `${event.failure.message} Trying again in ${Math.ceil(event.waitMs / 1000)} s.`,
      });
  }

  replay({ entries, omitted }: Snapshot): void {
    if (omitted > 0)
      this.say(`The session's first ${plural(omitted, "record")} are not shown. /export writes them all.`);
    for (const entry of entries) {
      this.calls.take(entry);
      this.entry(entry, true);
    }
  }

  /** The user's prompt now stands between the last message and the next. */
  prompted(): void {
    this.last = undefined;
    this.lastError = undefined;
  }

  show(view: View): void {
    this.text("agent_message_chunk", crypto.randomUUID(), viewMarkdown(view));
  }

  notice(severity: NoticeSeverity, problem: Problem): void {
    if (severity === "error") this.lastError = problem.message;
    if (!this.offers.session?.notices) this.say((LEVELS[severity] ?? "") + problemText(problem));
    else this.send({ sessionUpdate: "notice", severity, title: problem.message, description: problem.fix });
  }

  /** Why a turn ended early. That belongs in the transcript, where a notice might never be seen. */
  problem(problem: Problem): void {
    this.say(problemText(problem));
  }

  hasReported({ message }: Problem): boolean {
    return this.lastError === message;
  }

  /** The protocol has no way to take a message back. */
  reset(moved: boolean): void {
    this.say(
      moved
        ? "From here this thread continues another session. The earlier one stays in the history."
        : "The conversation was rewound. The messages that were undone stay above until the thread is opened again.",
    );
  }

  /** The editor already has what was typed in it and what was streamed, unless this is a replay. */
  private entry(entry: Entry, replayed: boolean): void {
    // What a program wrote is not put in the user's mouth.
    if (entry.kind === "user" && entry.automatic) this.say(entry.shown ?? "");
    else if (entry.kind === "user" && replayed) this.prompt(entry);
    else if (entry.kind === "assistant" && replayed) this.reply(entry);
    else if (entry.kind === "compaction" && this.offers.session?.compaction) {
      const summary: ContentBlock[] = [{ type: "text", text: entry.summary }];
      this.send({ sessionUpdate: "compaction_update", compactionId: entry.id, status: "completed", summary });
    } else if (entry.kind === "compaction") this.say("The conversation was compacted.");
  }

  private prompt(entry: Logged<UserMessage>): void {
    this.text("user_message_chunk", entry.id, typedText(entry));
    for (const block of entry.content) {
      if (block.type !== "image") continue;
      const content = { type: "image", data: block.data, mimeType: block.mediaType } as const;
      this.send({ sessionUpdate: "user_message_chunk", messageId: entry.id, content });
    }
  }

  private reply(message: Logged<AssistantMessage>): void {
    const { id, content } = message;
    for (const block of content)
      if (block.type === "reasoning") this.text("agent_thought_chunk", `${id}:thought`, block.text);
    this.text("agent_message_chunk", id, shownText(message));
  }

  private say(text: string): void {
    this.show({ kind: "text", text });
  }

  private text(kind: ChunkKind, messageId: string, text: string): void {
    if (!text) return;
    // An editor that ignores the ids runs neighbouring messages together.
    const gap = this.last?.kind === kind && this.last.messageId !== messageId ? "\n\n" : "";
    this.last = { kind, messageId };
    this.send({ sessionUpdate: kind, messageId, content: { type: "text", text: gap + text } });
  }
}
