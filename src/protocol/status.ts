import type { Mode, Todo } from "./call.ts";
import type { Effort } from "./model.ts";
import type { AgentStatus } from "./requests/agents.ts";
import type { Spend } from "./usage.ts";

export interface JobStatus {
  id: string;
  label: string;
  startedAt: number;
}

export interface McpServerStatus {
  name: string;
  status: "pending" | "connected" | "failed" | "needs-auth" | "disabled";
}

/** What is true of a session right now. Events carry changes to it; `null` is "none". */
export interface Status {
  sessionId: string;
  title: string | null;
  /** Whether the session can be resumed later. */
  saved: boolean;
  /** This project's previous session, for a fresh one to mention. */
  lastSession: { title: string; time: number } | null;
  cwd: string;
  /** The repository's top folder, or `cwd` outside git. */
  root: string;
  busy: boolean;
  model: { spec: string; name: string; local: boolean } | null;
  think: boolean;
  effort: Effort | null;
  mode: Mode;
  context: { used: number; window: number } | null;
  /** The whole session's usage, by `provider/model`. */
  spend: Record<string, Spend>;
  toolCalls: number;
  /** How long the session's finished turns took, and the model's share of that. */
  time: { durationMs: number; modelMs: number };
  todos: Todo[];
  /** Running background shells. */
  jobs: JobStatus[];
  agents: AgentStatus[];
  instructionFiles: string[];
  mcpServers: McpServerStatus[];
  /** The connected editor, its current file, and how many selected lines will join the next prompt. */
  ide: { name: string; file: string | null; lines: number } | null;
  branch: string | null;
  /** "PR #12 checks failing" */
  pullRequest: string | null;
  /** The output of the user's `status_line` command. */
  statusLine: string | null;
  /** A likely next prompt. */
  suggestion: string | null;
  awake: boolean;
  /** A turn's steps are kept out of sight. */
  quiet: boolean;
  /** `nextAt` is null while a self-paced loop has yet to choose it. */
  loop: { nextAt: number | null } | null;
  /** How far a goal or a team has come: "◎ goal 2/5 · iteration 3". */
  progress: string | null;
}

/** A session's id as people see and type it. */
export function shortId(sessionId: string): string {
  return sessionId.slice(0, 8);
}
