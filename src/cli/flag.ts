import type { Launch } from "../protocol/launch.ts";
import type { ServerOptions } from "../protocol/server.ts";

/** What the command line asks for, as its flags are applied one by one. */
export interface Plan {
  launch: Launch;
  /** The frontend, where a flag names one. */
  frontend?: "print" | "plain";
  /** Replaces the session: resolves to the text to print. */
  report?(launch: Launch): Promise<string> | string;
  /** A subcommand, and its words as they were typed. */
  command?: { name: string; words: string[]; converses?: boolean; despiteSettings?: boolean };
  listen?: ServerOptions;
}

/** One definition drives parsing, `--help`, the completion scripts and the manual. */
export interface Flag {
  /** Without dashes, the main name first. A single letter is a short flag. */
  names: [string, ...string[]];
  /** What its value is called. A flag without one is a switch. */
  value?: string;
  /** `optional`: the value may be left out. `many`: the flag can be repeated. `list`: it also takes every word up to the next flag. */
  takes?: "optional" | "many" | "list";
  /** An optional value is taken from the next word only if it looks like this. */
  looksLike?: RegExp;
  choices?: readonly string[];
  /** Other spellings of the choices. */
  synonyms?: Record<string, string>;
  completes?: "file" | "folder";
  summary: string;
  /** Runs once for each value, in the order of the table. A switch or a missing optional value gives "". */
  apply(plan: Plan, value: string): void;
}

export function isRepeatable({ takes }: Flag): boolean {
  return takes === "list" || takes === "many";
}

export function dashed(name: string): string {
  return name.length === 1 ? `-${name}` : `--${name}`;
}

/** "-r, --resume [id]" */
export function synopsis({ names, value, takes }: Flag): string {
  const spellings = names.toSorted((a, b) => Number(a.length > 1) - Number(b.length > 1)).map(dashed);
  if (!value) return spellings.join(", ");
  return `${spellings.join(", ")} ${takes === "optional" ? `[${value}]` : `<${value}${takes === "list" ? "..." : ""}>`}`;
}

export function description({ summary, choices }: Flag): string {
  return choices ? `${summary}: ${choices.join(", ")}` : summary;
}
