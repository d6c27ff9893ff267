import type { Mode } from "../call.ts";

export interface SafetyRequests {
  setMode(change: { mode: Mode }): Mode;
  /** Moves to the next mode, as shift+tab does. */
  cycleMode(): Mode;
}
