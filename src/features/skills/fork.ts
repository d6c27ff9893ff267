import type { Turn } from "../../agent/turn.ts";
import type { InputBlock } from "../../protocol/content.ts";
import type { Effort } from "../../protocol/model.ts";

/** Work for a subagent: a skill with `context: fork`, or a review. */
export interface Fork {
  name: string;
  content: InputBlock[];
  /** The type of subagent. */
  agent?: string;
  background?: boolean;
  effort?: Effort;
  /** Gives the subagent's turn the skill's rules, model and effort. */
  prepare?(turn: Turn): void;
}

/**
 * A session's service, which the feature that runs subagents fills in. Without `run`, the work stays in the
 * conversation. It resolves to the subagent's report, or to a note that the subagent has started in the background.
 */
export function forkRunner(): { run?(fork: Fork, turn: Turn): Promise<string> } {
  return {};
}
