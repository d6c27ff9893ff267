import type { JsonObject } from "./json.ts";
import type { FileChange, View } from "./view.ts";

/** What a tool call would touch. Paths are absolute. A call with no access is harmless. */
export type Access =
  | { kind: "read"; path: string }
  | { kind: "write"; path: string }
  | { kind: "shell"; command: string; cwd: string; readOnly: boolean; movesFolder?: boolean; unsandboxed: boolean }
  /** `address` is given once the host has resolved to one that is not public. */
  | { kind: "fetch"; url: string; address?: string }
  | { kind: "web-search" }
  /** A tool whose effects Chanto cannot see, such as an MCP server's. `rule` allows less than the whole tool. */
  | { kind: "external"; claimsReadOnly: boolean; rule?: string };

export function isReadOnly(access: readonly Access[]): boolean {
  return access.every((one) => (one.kind === "shell" ? one.readOnly : one.kind !== "write" && one.kind !== "external"));
}

export function writtenPaths(access: readonly Access[]): string[] {
  return access.flatMap((one) => (one.kind === "write" ? [one.path] : []));
}

/** Decides how the transcript groups and folds a call. */
export type ToolCategory = "read" | "search" | "edit" | "shell" | "todo" | "other";

/** A call as the screen names it: `name(label)`. */
export interface CallHeading {
  callId: string;
  name: string;
  label: string;
  category: ToolCategory;
}

/** The part of a tool's result that is for the screen and for programs, not for the model. */
export interface ToolDisplay {
  /** A short outcome, such as "84 lines" or "Failed · exit 1". */
  summary?: string;
  /** Shown in place of the text that the model got. */
  view?: View;
  changes?: FileChange[];
  exitCode?: number;
  /** Claude Code's `tool_use_result` and a hook's `tool_response`. */
  data?: JsonObject;
}

export interface Todo {
  content: string;
  status: "pending" | "in_progress" | "completed";
  activeForm?: string;
}

export const MODES = ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"] as const;
export type Mode = (typeof MODES)[number];
