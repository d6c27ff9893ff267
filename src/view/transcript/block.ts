import type { CallHeading } from "../../protocol/call.ts";
import type { CommandChanges, ResultMessage } from "../../protocol/entry.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Problem } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Receipt } from "./receipt.ts";

export type Changed = Pick<CommandChanges, "files" | "more">;

export interface CallState extends CallHeading {
  input?: JsonObject;
  startedAt: number;
  /** The latest output, while it runs. */
  tail?: string;
  result?: ResultMessage;
  /** The files that the command changed, which are known some time after its result. */
  changed?: Changed;
}

export type BlockBody =
  | { kind: "user"; text: string; automatic?: boolean; attachments: string[] }
  | { kind: "prose"; text: string }
  | { kind: "thinking"; text: string; startedAt: number; durationMs?: number }
  | { kind: "call"; call: CallState }
  /** Neighbouring reads and searches, which share a row. */
  | { kind: "reads"; calls: CallState[] }
  /** What the quiet view hides. It has no rows until it is expanded. */
  | { kind: "steps"; blocks: readonly Block[] }
  /** The files that a command changed, where they can no longer go under its call. */
  | ({ kind: "changes"; command?: string } & Changed)
  | { kind: "notice"; level: "info" | "warning" | "error"; problem: Problem }
  | { kind: "retry"; problem: Problem; attempt: number; retryAt: number }
  | { kind: "view"; view: View }
  | { kind: "compaction"; summary: string; tokensBefore: number }
  | { kind: "receipt"; receipt: Receipt }
  /** An old block of another kind, put away to save memory. */
  | { kind: "packed"; unpack(): WholeBlock };

export interface BlockState {
  /** Rises along a transcript, and is never used twice. */
  readonly id: number;
  /** Rises with each change. */
  version: number;
  /** Its content is complete. Only the current step's blocks are ever removed. */
  settled: boolean;
  /** Expanding it shows more. */
  expandable: boolean;
  /** Its lines start with a blank row. */
  spaced: boolean;
}

export type Block = BlockBody & BlockState;
export type WholeBlock = Exclude<Block, { kind: "packed" }>;
/** Replaces a stretch of blocks with packed ones. */
export type Pack = (blocks: Block[], from: number, to: number) => void;
export type BlockOf<Kind extends Block["kind"]> = Extract<Block, { kind: Kind }>;
