import type { Policy } from "../agent/policy.ts";
import type { Config } from "../config/config.ts";
import type { Params, RequestName, Response } from "../protocol/client.ts";
import type { Command } from "./command.ts";
import type { Session } from "./session.ts";

export type Handlers = {
  [Name in RequestName]: (session: Session, ...params: Params<Name>) => Response<Name> | Promise<Response<Name>>;
};

/** Why a conversation became the current one. */
export type Arrival = "startup" | "resume" | "clear" | "fork" | "rewind";

/** What an extension adds to the context, in estimated tokens. */
export interface Cost {
  name: string;
  kind: string;
  /** Sent with every request. */
  listing: number;
  /** Once it is used. */
  full: number;
}

/** Every feature is loaded at start-up, so its own module stays light and imports the rest on first use. */
export interface Feature extends Policy {
  /** The commands that ship with Chanto. */
  commands?(): Promise<Command[]>;
  /** Commands found at run time, such as skills. A shipped command wins a clash. */
  discoverCommands?(session: Session): Promise<Command[]>;
  /** Rows for `/context skills`. */
  costs?(session: Session): Promise<Cost[]>;
  /** For `check-extensions`: a line for each mistake in what `config` gives this feature. It must run nothing. */
  check?(config: Config): Promise<string[]>;
  requests?: Partial<Handlers>;
  /** Runs once, before the first input. It may ask the user, and should otherwise take no time. */
  start?(session: Session): void | Promise<void>;
  /** `session.agent` is new: restore what the feature keeps in its state. Follows every feature's `start`. */
  enter?(session: Session, arrival: Arrival): void | Promise<void>;
  /** `session.agent` is about to be replaced or closed. */
  leave?(session: Session, reason: Arrival | "exit"): void | Promise<void>;
  /** The user has asked for things to stop, whether or not a turn was running. */
  interrupted?(session: Session): void;
  /** `session.runtime.config` has been replaced. */
  reconfigure?(session: Session): void | Promise<void>;
}
