import type { View } from "../view.ts";

export interface CheckpointInfo {
  /** Counted from 1, as in `/rewind <n>`. */
  index: number;
  /** The prompt's entry. */
  id: string;
  prompt: string;
  time: number;
  /** Whether the files can go back to before this prompt. */
  code: boolean;
  /** Some of those that the agent changed before the next prompt, relative to the project. */
  files: string[];
}

export interface RewindOrder {
  /** A checkpoint's index, or "undo" to put back what the last rewind took. */
  to: number | "undo";
  scope: "both" | "conversation" | "code";
  /** Change nothing. */
  preview: boolean;
  /** Ask about a file whose changes overlap somebody else's. Otherwise it is kept. */
  ask: boolean;
}

export interface RewindReport {
  files: string[];
  /** Whose changes stay, and what cannot be taken back. */
  notes: string[];
  diff: View;
}

export interface CheckpointRequests {
  /** `undo` says whether a rewind can be put back. */
  checkpoints(): { checkpoints: CheckpointInfo[]; undo: boolean };
  /** Unless it is a preview, it is a turn of its own. */
  rewind(order: RewindOrder): RewindReport;
}
