import type { Turn } from "../../agent/turn.ts";
import type { Permission, PermissionAnswer } from "../../protocol/interaction.ts";

/** What a goal or a team asks of the session's turns, for as long as it runs. */
export interface Current {
  /** The turn that is to end in a proposal. Nothing may be changed meanwhile. */
  proposing?: Turn;
  /** Where the goal stands, for the model. */
  brief?(): string;
  /** Throws once a limit is reached. */
  checkLimits?(): void;
  /** Answers the approvals that criteria need. */
  approve?(permission: Permission): Promise<PermissionAnswer | undefined>;
}

export const current = (): Current => ({});
