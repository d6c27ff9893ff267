import type { Entry } from "./entry.ts";
import type { Event } from "./event.ts";
import type { Interaction } from "./interaction.ts";
import type { Launch } from "./launch.ts";
import type { AgentRequests } from "./requests/agents.ts";
import type { CheckpointRequests } from "./requests/checkpoints.ts";
import type { ComposerRequests } from "./requests/composer.ts";
import type { ExtensionRequests } from "./requests/extensions.ts";
import type { SafetyRequests } from "./requests/safety.ts";
import type { ScheduleRequests } from "./requests/schedule.ts";
import type { SdkRequests } from "./requests/sdk.ts";
import type { SessionRequests } from "./requests/session.ts";
import type { TerminalRequests } from "./requests/terminal.ts";
import type { VoiceRequests } from "./requests/voice.ts";
import type { Status } from "./status.ts";
import type { Submission } from "./turn.ts";

/** Each request, written as a function from its parameters to its reply. */
export type Requests = SessionRequests &
  AgentRequests &
  CheckpointRequests &
  ExtensionRequests &
  ComposerRequests &
  TerminalRequests &
  SafetyRequests &
  ScheduleRequests &
  VoiceRequests &
  SdkRequests;
export type RequestName = keyof Requests;
export type Params<Name extends RequestName> = Parameters<Requests[Name]>;
export type Response<Name extends RequestName> = ReturnType<Requests[Name]>;

export interface Snapshot {
  /** The last event that this snapshot reflects. */
  seq: number;
  status: Status;
  interactions: Interaction[];
  queued: Submission[];
  /** The end of the current branch, oldest first. Empty unless asked for. */
  entries: Entry[];
  /** How many earlier entries were left out for size. */
  omitted: number;
  /** The reply so far and the calls with no result yet, for whoever joins in the middle of a turn. */
  underWay?: Event[];
}

/** All that a frontend knows of a session. */
export interface Client {
  /** The session is another process's and outlives this client: `close` only leaves it. */
  readonly remote?: boolean;
  /** Rejects with a `Failure` when the request cannot be met. */
  send<Name extends RequestName>(name: Name, ...params: Params<Name>): Promise<Response<Name>>;
  snapshot(options?: { entries: boolean }): Promise<Snapshot>;
  /** Replays the recent events after `afterSeq`, then follows. Returns the way to stop. */
  subscribe(afterSeq: number, listener: (event: Event) => void): () => void;
}

export interface SavedInfo {
  id: string;
  root: string;
  cwd: string;
  /** Its name, or else its first prompt. */
  title: string;
  updated: number;
  branch: string | null;
  archived: boolean;
}

/** The sessions on disk, without opening one. Each `id` is a whole one. */
export interface SavedSessions {
  /** Newest first, less the archived unless asked for. Every folder's without `cwd`. */
  list(listing: { cwd?: string; archived?: boolean; search?: string; limit: number }): Promise<SavedInfo[]>;
  get(id: string): Promise<SavedInfo | undefined>;
  /** The whole id of the one session that `-r wanted` would open in `cwd`. */
  idOf(wanted: string, cwd: string): Promise<string | undefined>;
  rename(id: string, title: string): Promise<void>;
  /** With its checkpoints. Rejects with a `Failure` while it is open. */
  delete(id: string): Promise<void>;
}

export interface Host {
  readonly saved: SavedSessions;
  /** Rejects with a `Failure` for a broken config or an unknown session. */
  open(launch: Launch): Promise<Client>;
}

/** Opens a session, subscribes, sends `start`, and runs until the session closes. Resolves to the exit code. */
export type Frontend = (host: Host, launch: Launch) => Promise<number>;
