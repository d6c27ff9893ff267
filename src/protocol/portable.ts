import type { AssistantMessage, CommandChanges, ContextEdit, ResultMessage, UserMessage } from "./entry.ts";
import type { ChargedRequest } from "./usage.ts";

export const PORTABLE_FORMAT = "chanto-session";
export const PORTABLE_VERSION = 1;

/** A compaction that names the messages that outlived it, where the log's own holds copies. */
export interface Summary {
  kind: "compaction";
  summary: string;
  kept: string[];
}

export type PortableEntry = { id: string } & (
  | UserMessage
  | AssistantMessage
  | ResultMessage
  | CommandChanges
  | ContextEdit
  | Summary
);

/** A conversation as it travels between machines and programs: no reminders, state, images or signatures. */
export interface Portable {
  format: typeof PORTABLE_FORMAT;
  version: typeof PORTABLE_VERSION;
  title: string;
  /** When it began, in milliseconds since the epoch. */
  time: number;
  /** The `provider/model` of its last reply. */
  model?: string;
  requests: ChargedRequest[];
  entries: PortableEntry[];
}

export const IMAGE_LEFT_OUT = "[An image was left out.]";
