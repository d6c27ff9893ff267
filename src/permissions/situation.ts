import type { Access, Mode } from "../protocol/call.ts";
import type { Rule } from "./rules.ts";

/** Which of a folder's files a program goes through. */
export interface Reach {
  /** Those in git's index, and no others. */
  tracked?: boolean;
  /** With `tracked`: the whole repository's, even above the folder. */
  above?: boolean;
  /** With `tracked`: only those that git prints for these arguments. */
  changes?: string[];
  /** Those that ignore files leave out, too. */
  ignored?: boolean;
  hidden?: boolean;
  links?: boolean;
  /** Options that narrow the search, as ripgrep takes them. */
  narrowing?: string[];
  /** Patterns for file names, in which `*` is any text. */
  only?: string[];
  except?: string[];
}

export const EVERYTHING: Reach = { ignored: true, hidden: true };

/** What the rules for files need to know. All folders are real paths. */
export interface Grounds {
  mode: Mode;
  rules: readonly Rule[];
  root: string;
  /** The project and the folders added to it. */
  workspace: readonly string[];
  chantoHome: string;
  protectSecrets: boolean;
}

/** Everything outside a call that bears on whether it may run. */
export interface Situation extends Grounds {
  /** Files outside the workspace and temp are out of bounds. */
  restricted: boolean;
  /** The TMPDIR that commands start with, where that is known. */
  temp?: string;
  /** The files that a program would go through, or undefined if they cannot be listed. */
  listFiles(folder: string, reach: Reach): Promise<string[] | undefined>;
  /** Whether git, run in this folder, could start a program that nobody has vouched for. */
  distrustsGit(folder: string, access: ShellAccess): Promise<boolean>;
}

export type ShellAccess = Extract<Access, { kind: "shell" }>;

/** One reason why a call cannot simply run. */
export interface Concern {
  /**
   * "denied": nothing lets it run. "guarded": only the user, or a rule that names it. "plain": a hook or auto mode too.
   */
  level: "denied" | "guarded" | "plain";
  /** Completes "because …". */
  reason: string;
  /** The narrowest allow rule that would settle it. */
  rule?: string;
  /** An edit in the workspace, which accept-edits mode would settle. */
  edit?: boolean;
  /** It could hide something that a deny rule forbids, so it counts in bypass mode too. */
  evasive?: boolean;
}

export const NO_RULE = "no rule allows it";

/** The concern raised by the first deny rule that matches, or else the first ask rule. */
export function ruleConcern(rules: readonly Rule[], matches: (rule: Rule) => boolean): Concern | undefined {
  const rule =
    rules.find((one) => one.effect === "deny" && matches(one)) ??
    rules.find((one) => one.effect === "ask" && matches(one));
  if (!rule) return undefined;
  const named = `the rule ${rule.text} (${rule.source.origin})`;
  return rule.effect === "deny"
    ? { level: "denied", reason: `${named} forbids it` }
    : { level: "guarded", reason: `${named} says to ask` };
}
