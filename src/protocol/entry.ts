import type { CallHeading, ToolDisplay } from "./call.ts";
import { type CallBlock, type InputBlock, type ReplyBlock, textOf, toBlocks } from "./content.ts";
import { attachedPath } from "./requests/composer.ts";
import type { Usage } from "./usage.ts";
import type { FileChange } from "./view.ts";

export interface UserMessage {
  kind: "user";
  content: InputBlock[];
  /** What the transcript shows, where `content` holds more: the `/command` that was typed, say. */
  shown?: string;
  /** Written by a program, not typed by the user. */
  automatic?: boolean;
  /** Delivered between two steps of a running turn. */
  midTurn?: boolean;
}

/** Context for the model that the transcript leaves out. It goes on the wire as user text. */
export interface ReminderMessage {
  kind: "reminder";
  text: string;
  /** The latest reminder with each key survives compaction word for word. */
  key?: string;
}

export interface AssistantMessage {
  kind: "assistant";
  content: ReplyBlock[];
  /** The `provider/model` that wrote it. */
  model: string;
  stop: "end" | "length" | "interrupted" | "failed";
  usage?: Usage;
  /** What the transcript shows in place of the text, where a hook said so. */
  shown?: string;
}

export interface ResultMessage extends CallHeading {
  kind: "result";
  content: InputBlock[];
  status: "ok" | "failed" | "denied" | "interrupted";
  durationMs: number;
  display?: ToolDisplay;
}

/** What a model is sent. Each call's result follows its assistant message before anything else does. */
export type Message = UserMessage | ReminderMessage | AssistantMessage | ResultMessage;

export type CompactionTrigger = "auto" | "manual";

/** Replaces everything before it in the model's context. */
export interface Compaction {
  kind: "compaction";
  trigger: CompactionTrigger;
  summary: string;
  tokensBefore: number;
  /** The whole new context, so that resuming reads nothing older. */
  messages: Logged<Message>[];
}

/** Takes messages out of the model's context, by entry id. The log keeps them. */
export interface ContextEdit {
  kind: "context-edit";
  /** Results whose content becomes a short note. */
  blank: string[];
  /** Messages that go altogether. */
  drop: string[];
}

/** A feature's own record. The latest with each key on the branch is in force. */
export interface State {
  kind: "state";
  key: string;
  value: unknown;
}

/** The keys of the state that says how the user wants to work. A fork from an earlier prompt keeps the latest. */
export const SETTING_STATE = { model: "model", mode: "mode", style: "output-style", tools: "tool-limits" } as const;

/** The files that a command changed. They are worked out after its result has gone to the model. */
export interface CommandChanges {
  kind: "changes";
  callId: string;
  files: FileChange[];
  /** How many more files changed than are listed. */
  more: number;
}

export type EntryBody = Message | CommandChanges | Compaction | ContextEdit | State;

/** Entries are never changed once logged, so each can be serialized and counted once. */
export type Logged<Body extends EntryBody> = Body & {
  /** A UUID. */
  id: string;
  /** Milliseconds since the epoch. */
  time: number;
};

export type Entry = Logged<EntryBody>;

export function isMessage(entry: Entry): entry is Logged<Message> {
  return entry.kind === "user" || entry.kind === "reminder" || entry.kind === "assistant" || entry.kind === "result";
}

export function withoutAttachments(content: InputBlock[]): InputBlock[] {
  return content.filter((block) => block.type !== "text" || !attachedPath(block.text));
}

type Prompt = Pick<UserMessage, "shown" | "content">;

/** The text that stands for a prompt or a reply on the screen. */
export function shownText({ shown, content }: Prompt | AssistantMessage): string {
  return shown ?? textOf(content);
}

/** What the user typed, without the files that were attached to it. */
export function typedText({ shown, content }: Prompt): string {
  return shown ?? textOf(withoutAttachments(content));
}

/** Stricter than `typedText`: it leaves out every block after the first, whoever added it. */
export function ownWords({ shown, content }: Prompt): string {
  return shown ?? textOf(content.slice(0, 1));
}

/** The result of a call that never reached its tool. */
export function unrunResult(block: CallBlock, status: ResultMessage["status"], text: string): ResultMessage {
  const heading = { callId: block.id, name: block.name, label: "", category: "other" } as const;
  return { kind: "result", ...heading, content: toBlocks(text), status, durationMs: 0 };
}
