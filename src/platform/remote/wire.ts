import type { RequestName } from "../../protocol/client.ts";
import type { Event } from "../../protocol/event.ts";
import type { Problem } from "../../protocol/problem.ts";

/** The `Client` interface as JSON messages, whatever carries them. */
export type Ask = { id: number } & ({ request: RequestName; params: unknown[] } | { snapshot: { entries: boolean } });
export type Tell = { id: number; value?: unknown; problem?: Problem } | { event: Event };

/** The way to the other end. */
export interface Line<Out> {
  send(message: Out): void;
  close(): void;
}

/** This end, as whatever carries the messages sees it. */
export interface Receiver<In> {
  receive(message: In): void;
  closed(): void;
}
