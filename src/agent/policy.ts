import type { Access } from "../protocol/call.ts";
import type { InputBlock } from "../protocol/content.ts";
import type { AssistantMessage, Logged, ResultMessage } from "../protocol/entry.ts";
import type { Permission, PermissionAnswer } from "../protocol/interaction.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Model } from "../protocol/model.ts";
import { Failure } from "../protocol/problem.ts";
import type { Submission, TurnResult } from "../protocol/turn.ts";
import type { Agent } from "./agent.ts";
import type { Tool, ToolOutput } from "./tool.ts";
import type { Turn } from "./turn.ts";

/** A call on its way through the pipeline. */
export interface Call {
  readonly id: string;
  readonly tool: Tool;
  /** Valid for the tool's schema. Change it with `revise`. */
  readonly input: JsonObject;
  readonly access: Access[];
  readonly label: string;
  /** An earlier policy's opinion, for the permission rules to weigh. It is a hook's unless `from` says whose. */
  advice?: { decision: "allow" | "ask"; reason?: string; from?: string };
  amended?: string;
  /** Replaces the input, validates it, and works out `access` and `label` again. */
  revise(input: JsonObject): Promise<void>;
}

/** A prompt before it is logged. Policies may add to `content`. */
export interface Prompt extends Submission {
  id: string;
  content: InputBlock[];
  midTurn: boolean;
}

/** Refuses a call. The model reads the text, and the turn goes on. */
export class Denied extends Failure {}

/** Ends the turn without an error, dropping the prompt if it has not been logged. */
export class Stopped extends Failure {}

/** A moment outside the loop that others may want to know of or refuse, named as in Claude Code's hooks. */
export interface Milestone {
  name: string;
  data: JsonObject;
  signal?: AbortSignal;
  /** Given by an announcer that wants answers, such as a hook's `worktreePath`. Those who answer add to it. */
  reply?: JsonObject;
}

type Maybe<T> = T | undefined | Promise<T | undefined>;
type Done = void | Promise<void>;

/** The ways to attach to the loop, in the order that they happen. Policies run one by one, in list order. */
export interface Policy {
  /** Subagents run without it. */
  mainOnly?: boolean;
  /** Changes the system prompt's sections. The result must not vary between steps, or caches break. */
  system?(sections: string[], agent: Agent): string[];
  /** Adds or removes tools. Runs at each step: return the same `Tool` objects, and add only at the end. */
  tools?(tools: readonly Tool[], agent: Agent): readonly Tool[];
  /** Queues standing context with `agent.remind`. Runs before each prompt, and to warm a cache. */
  brief?(agent: Agent): Done;
  beforePrompt?(prompt: Prompt, turn: Turn): Done;
  beforeStep?(turn: Turn): Done;
  /** Holds back a reply's text from the screen, to say what is shown in its place. */
  presenter?(turn: Turn): ((text: string) => Promise<string | undefined>) | undefined;
  /** Before every request to a model, summaries and side questions included. Throws to prevent it. */
  beforeRequest?(model: Model, turn: Turn): Done;
  /** May revise the call, advise on it, or throw `Denied`. */
  beforeCall?(call: Call, turn: Turn): Done;
  /** Throws `Denied` unless `access` may go ahead. */
  authorize?(call: Call, access: Access[], turn: Turn): Done;
  /** Answers an approval in the user's place. */
  approve?(permission: Permission, turn: Turn): Maybe<PermissionAnswer>;
  /** The call is allowed and about to run. */
  beforeRun?(call: Call, turn: Turn): Done;
  /** Follows every call that ran, after a failure or an interrupt too. May change `output`. */
  afterRun?(call: Call, output: ToolOutput, turn: Turn): Done;
  /** All of a reply's calls have their results. */
  afterCalls?(results: Logged<ResultMessage>[], turn: Turn): Done;
  /** The model is done. Returned text goes back to it, and the turn continues. */
  beforeStop?(reply: AssistantMessage, turn: Turn): Maybe<string>;
  afterTurn?(result: TurnResult, turn: Turn): Done;

  /** Text that must come through a compaction word for word. */
  carryOver?(agent: Agent): string | undefined;
  /** Takes secrets out of user and tool text as it enters the log. */
  redact?(text: string, agent: Agent): string;
  /** Whether a file's content must stay out of results. Whoever opens a file that is a link asks of its target too. */
  hides?(path: string, agent: Agent): boolean;
  /** Returned text is an objection. */
  milestone?(milestone: Milestone, agent: Agent): Maybe<string>;
}
