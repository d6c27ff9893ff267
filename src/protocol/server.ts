import type { Client, Host } from "./client.ts";
import type { JsonObject } from "./json.ts";
import type { Launch } from "./launch.ts";

export interface ServerOptions {
  host?: string;
  port?: number;
  /** Host background runs even off loopback. */
  runs?: boolean;
  /** Names that the server may be reached by, besides addresses and its own. */
  allowedHosts?: string[];
}

/** What a frontend needs that holds many sessions, in many folders. */
export interface ServerHost extends Host {
  /** `settings` go on top of the launch's overrides. `--trust` holds only in the project that it was given in. */
  open(launch: Launch, settings?: JsonObject): Promise<Client>;
  /** Aborted when a signal has told the process to end. */
  readonly closing: AbortSignal;
  /** Tells the user's programs where the server is, until it is disposed. */
  advertise(address: { url: string; token: string }): Disposable & { file: string };
}
