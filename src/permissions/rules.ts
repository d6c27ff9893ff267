import { nearestName } from "../platform/suggest.ts";
import { Failure, type Problem } from "../protocol/problem.ts";

export const EFFECTS = ["deny", "ask", "allow"] as const;
export type Effect = (typeof EFFECTS)[number];

/** Where a rule comes from, and the real folders that its paths start from. */
export interface Source {
  origin: string;
  /** For `x` and `./x`. */
  cwd: string;
  /** For `/x`. */
  anchor: string;
  root: string;
}

export interface Rule {
  effect: Effect;
  /** As written. */
  text: string;
  tool: string;
  /** What stands in the parentheses. A bare rule has none. */
  spec?: string;
  source: Source;
}

const RULE = /^([\w*.-]+)\s*(?:\(([\s\S]*)\))?$/;
/** Tools whose paths are governed by another tool's rules. */
const PATHS_UNDER: Record<string, string> = {
  Write: "Edit",
  MultiEdit: "Edit",
  NotebookEdit: "Edit",
  Glob: "Read",
  Grep: "Read",
};
const COMMON_TOOLS = ["Bash", "Read", "Edit", "WebFetch", "WebSearch", "Task", "Agent", "Skill", "Cd", "Ls", "Lsp"];
const KNOWN_TOOLS = [...COMMON_TOOLS, ...Object.keys(PATHS_UNDER)];

/** The no-break space and its like, which text has when it is copied from a web page. */
const ODD_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;

export function plainSpaces(text: string): string {
  return text.replace(ODD_SPACES, " ");
}

/** A pattern or its subject, as a rule compares them. One that restricts takes every kind of space for the same. */
export function spacedFor({ effect }: Rule, text: string): string {
  return effect === "allow" ? text : plainSpaces(text);
}

/** An allow rule is taken as written, since `rm a b` does more with a plain space. This says so. */
export function doubtAbout({ effect, text, spec = "", source }: Rule): Problem | undefined {
  if (effect !== "allow" || plainSpaces(spec) === spec) return undefined;
  return {
    message: `The allow rule ${JSON.stringify(text)} (${source.origin}) has a no-break or other special space, and matches only that.`,
    fix: "If you meant a plain space, retype it.",
  };
}

/** Throws a `Failure` for a rule that could never match what its writer meant. */
export function parseRule(effect: Effect, written: string, source: Source): Rule {
  const text = written.trim();
  const refuse = (why: string, fix: string): Failure =>
    new Failure(`The ${effect} rule ${JSON.stringify(text)} (${source.origin}) is not in force: ${why}.`, { fix });
  const [, name, inside] = RULE.exec(text) ?? [];
  if (!name) throw refuse("it is not Tool or Tool(pattern)", "Write it like Bash(git push:*) or Read(./.env).");

  const known = KNOWN_TOOLS.find((one) => one.toLowerCase() === name.toLowerCase());
  const tool = known === "Agent" ? "Task" : (known ?? name);
  const pattern = inside?.trim();
  const spec = pattern === "*" && tool !== "Read" && tool !== "Edit" ? undefined : pattern;
  if (spec === "") throw refuse("its parentheses are empty", `Write ${tool} to match every call.`);
  if (effect === "allow" && tool.includes("*") && !/^mcp__[^*]+__/.test(tool))
    throw refuse("it names no one tool or server", "Name one, as in mcp__github.");
  if (spec === undefined) return { effect, text, tool, source };

  const near = known ? undefined : nearestName(name, KNOWN_TOOLS);
  if (near && Math.abs(near.length - name.length) < 2)
    throw refuse(`there is no tool ${name}`, `Did you mean ${near}(${spec})?`);
  if (known && PATHS_UNDER[known]) throw refuse(`${tool} takes no path`, `Write ${PATHS_UNDER[known]}(${spec}).`);
  if (tool === "WebFetch" && !/^domain:[^/\s]+$/.test(spec))
    throw refuse("WebFetch takes a domain", "Write it like WebFetch(domain:example.com).");
  if (tool.startsWith("mcp__")) throw refuse("an MCP tool takes no pattern", `Write ${tool}.`);
  return { effect, text, tool, spec, source };
}

/** Whether a rule is about a tool with one of these names. `mcp__server` is about each of the server's tools. */
export function namesTool({ tool }: Rule, names: readonly string[]): boolean {
  const isServer = tool.startsWith("mcp__") && !tool.includes("__", 5);
  return names.some((name) => matchesWildcard(tool, name) || (isServer && name.startsWith(`${tool}__`)));
}

/** The literal runs of a pattern, in which `*` is any text and `\*` is a star. */
export function literalRuns(pattern: string): string[] {
  return pattern.includes("*") ? pattern.split(/(?<!\\)\*/).map((run) => run.replaceAll("\\*", "*")) : [pattern];
}

export function matchesWildcard(pattern: string, text: string): boolean {
  return matchesRuns(literalRuns(pattern), text);
}

export function matchesRuns(runs: readonly string[], text: string): boolean {
  const first = runs[0] ?? "";
  if (runs.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const run of runs.slice(1, -1)) {
    const found = text.indexOf(run, at);
    if (found < 0) return false;
    at = found + run.length;
  }
  const last = runs.at(-1) ?? "";
  return text.length - last.length >= at && text.endsWith(last);
}

/** Works something out once for each rule. */
export function perRule<Value>(compile: (rule: Rule) => Value): (rule: Rule) => Value {
  const compiled = new WeakMap<Rule, Value>();
  return (rule) => compiled.getOrInsertComputed(rule, compile);
}
