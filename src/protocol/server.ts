import type { Client, Host } from "./client.ts";
import type { JsonObject } from "./json.ts";
import type { Launch } from "./launch.ts";
import type { Problem } from "./problem.ts";

export interface ServerOptions {
  host?: string;
  port?: number;
  /** Host background runs even off loopback. */
  runs?: boolean;
  /** Names that the server may be reached by, besides addresses and its own. */
  allowedHosts?: string[];
  /** Leave the browser closed. */
  noOpen?: boolean;
}

export const RUN_STATES = ["queued", "running", "needs-input", "done", "failed", "cancelled", "interrupted"] as const;

export interface RunInfo {
  id: string;
  state: (typeof RUN_STATES)[number];
  active: boolean;
  task: string;
  label?: string;
  project: string;
  branch: string;
  created: number;
  ended?: number;
  sessionId?: string;
  question?: string;
  report?: string;
  problem?: string;
  verdict?: "verified" | "not verified";
  costUsd: number;
  applied: boolean;
}

export interface JobHandle {
  /** If the job is still at work, nothing is started, and `run` is that run. */
  trigger(): Promise<{ run: string; started: boolean }>;
}

/** Background runs and the jobs that start them. */
export interface RunDesk {
  list(): RunInfo[];
  /** About the runs that `list` leaves out, as their records cannot be read. */
  damaged(): Problem[];
  /** By its whole id. */
  find(id: string): RunInfo | undefined;
  /** Holds its session's events as lines of JSON, less the pieces of replies. */
  eventsFile(id: string): string;
  /** Nothing once it has ended. */
  connect(id: string): Promise<Client | undefined>;
  /** `background` has keys of the settings of that name. */
  start(task: string, cwd: string, background: JsonObject): Promise<RunInfo>;
  stop(id: string): Promise<RunInfo>;
  resume(id: string, prompt?: string): Promise<RunInfo>;
  apply(id: string): Promise<"commits" | "patch" | "nothing">;
  /** Resolves to its branch, if that stays for the sake of work that was never applied. */
  remove(id: string): Promise<string | undefined>;
  /** Throws a `Failure` if there is none. */
  job(name: string): JobHandle;
  jobOfToken(name: string, token: string): JobHandle | undefined;
}

export interface Advert extends Disposable {
  file: string;
  /** A private file that sends a browser on to the page. */
  door?: string;
  /** Why the files could not be written. */
  problem?: string;
}

/** The session that each editor's thread has gone on to, by the thread's id. */
export interface ThreadLinks {
  read(): Map<string, string>;
  write(links: Map<string, string>): void;
}

/** What a frontend needs that holds many sessions, in many folders. */
export interface ServerHost extends Host {
  /** `settings` go on top of the launch's overrides. `--trust` holds only in the project that it was given in. */
  open(launch: Launch, settings?: JsonObject): Promise<Client>;
  /** Aborted when a signal has told the process to end. */
  readonly closing: AbortSignal;
  readonly threadLinks: ThreadLinks;
  runs(): Promise<RunDesk>;
  /** Tells the user's programs where the server is, until it is disposed, and keeps the token out of transcripts. */
  advertise(address: { url: string; token: string }, page?: string): Advert;
}
