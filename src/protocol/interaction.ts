import type { CallHeading, Mode } from "./call.ts";
import type { JsonObject } from "./json.ts";
import type { View } from "./view.ts";

export interface Confirm {
  kind: "confirm";
  title: string;
  view?: View;
  yes?: string;
  no?: string;
  /** The answer when nobody is there. */
  unattended: boolean;
}

export interface SelectOption {
  value: string;
  label: string;
  detail?: string;
  /** Shown while the row is highlighted. */
  preview?: View;
  /** Nesting level in a tree. */
  depth?: number;
  /** More text for the filter to match. */
  keywords?: string;
}

export interface Select {
  kind: "select";
  title: string;
  view?: View;
  options: SelectOption[];
  /** The value that starts highlighted. */
  initial?: string;
  /** A picker: typing narrows the list, starting from this text. Without it, options are numbered. */
  filter?: string;
  multiple?: boolean;
  /** The user may type an answer of their own. */
  freeText?: boolean;
  /** Keys such as "ctrl+d" that answer with an action on the highlighted row. */
  actions?: { id: string; key: string; label: string }[];
  /** The tool call that asks. */
  callId?: string;
}

export interface Selection {
  values: string[];
  /** The user's own answer, or a picker's filter text. */
  text?: string;
  action?: string;
}

export interface Input {
  kind: "input";
  title: string;
  initial?: string;
  /** Never echoed or kept in history. */
  secret?: boolean;
  multiline?: boolean;
}

export interface Permission extends CallHeading {
  kind: "permission";
  input: JsonObject;
  /** "Run this command?" */
  question: string;
  /** "in ~/shop, sandboxed" */
  place?: string;
  /** The whole command or diff. */
  view: View;
  /** Why Chanto asks. */
  reason: string;
  /** What "always" would do: save these rules, or accept edits from now on. */
  always?: { label: string; rules: string[]; acceptEdits?: boolean };
  /** A file's proposed text, which the user may change before approving. */
  amendable?: { path: string; text: string };
  /** When the call is denied if still unanswered, in milliseconds since the epoch. */
  deadline?: number;
}

/** A change to what is allowed, in Claude Code's shape. `destination` is "session", "localSettings" and the like. */
export type PermissionUpdate = { destination: string } & (
  | {
      type: "addRules" | "removeRules" | "replaceRules";
      rules: { toolName: string; ruleContent?: string }[];
      behavior: "allow" | "ask" | "deny";
    }
  | { type: "setMode"; mode: Mode }
  | { type: "addDirectories" | "removeDirectories"; directories: string[] }
);

export interface PermissionAnswer {
  decision: "allow" | "always" | "deny";
  /** With a denial: what to do instead. */
  feedback?: string;
  /** A program wrote `feedback` for the model, which reads it as it is. */
  verbatim?: boolean;
  /** With a denial: end the turn too. */
  interrupt?: boolean;
  /** Run the call with this input instead. */
  input?: JsonObject;
  /** Write this in place of `amendable.text`. */
  amended?: string;
  /** With a program's approval: what else to allow from now on. */
  updates?: PermissionUpdate[];
}

export type Question = Confirm | Select | Input | Permission;

/** `null` is a dismissed dialog. */
export interface Answers {
  confirm: boolean;
  select: Selection | null;
  input: string | null;
  permission: PermissionAnswer;
}

export type Answer = Answers[Question["kind"]];

/** A question that is waiting for its answer. */
export type Interaction = Question & { id: string };

export function unattendedAnswer(question: Question): Answer {
  if (question.kind === "confirm") return question.unattended;
  return question.kind === "permission" ? { decision: "deny" } : null;
}

export const EVERY_QUESTION: Question["kind"][] = ["confirm", "select", "input", "permission"];
