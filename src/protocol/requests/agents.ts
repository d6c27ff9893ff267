import type { Entry } from "../entry.ts";
import type { Event } from "../event.ts";

/** A subagent's row in the panel. */
export interface AgentStatus {
  /** What its events carry as `agent`: the id of the call that started this run. */
  id: string;
  /** What people and the model call it, such as "agent_2". */
  name: string;
  type: string;
  description: string;
  /** Its latest call or line of text. */
  activity: string;
  state: "waiting" | "running" | "failed" | "stopped";
  background: boolean;
  startedAt: number;
  tokens: number;
  color?: string;
}

/** Each takes an agent's `id` or `name`. */
export interface AgentRequests {
  /** Its latest entries, the events of what is still under way, and the last event that they reflect. */
  agentTranscript(agent: { id: string }): { entries: Entry[]; underWay: Event[]; seq: number };
  /** A running background agent reads it at its next step; a finished one is resumed with it. */
  messageAgent(message: { id: string; text: string }): void;
  /** Stops a background agent, or dismisses the row of one that has ended. With no id, stops them all. */
  stopAgent(agent: { id?: string }): void;
}
