import { programName } from "../../platform/programs.ts";
import { literalRuns, matchesRuns, perRule, type Rule, spacedFor } from "../rules.ts";
import type { Arg, SimpleCommand } from "./analysis.ts";
import { gitSubcommand } from "./git.ts";

/** Commands whose arguments differ each time, so that a rule for one exact line would be of no use. */
const REPEATED =
  /^(?:git (?:add|commit)|(?:npm|pnpm|yarn|bun|cargo|go) test|(?:python3? -m |uv run )?pytest|npx (?:jest|vitest))(?= |$)/;
/** Spellings of one option. */
const SYNONYMS: Record<string, string> = { "--force": "-f", "--recursive": "-r", "-R": "-r" };

interface Pattern {
  /** Each form that it matches: `go *` is `go` or `go …`. */
  forms: string[][];
  exact: boolean;
  /** The text before its first star. */
  head: string;
  /** For a plain prefix: its words, with the options apart. */
  words?: { operands: string[]; options: string[] };
}

const patternOf = perRule((rule): Pattern => {
  const text = spacedFor(rule, rule.spec ?? "*").replace(/:\*$/, " *");
  const runs = literalRuns(text);
  const stem = text.endsWith(" *") ? literalRuns(text.slice(0, -2)) : undefined;
  const words = stem?.length === 1 ? split((stem[0] ?? "").split(/\s+/)) : undefined;
  return { forms: stem ? [runs, stem] : [runs], exact: runs.length === 1, head: runs[0] ?? "", words };
});

function split(words: string[]): { operands: string[]; options: string[] } {
  const options = words
    .filter((word) => word.startsWith("-"))
    .flatMap((word) => (/^-[a-zA-Z]{2,4}$/.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word]))
    .map((option) => SYNONYMS[option] ?? option);
  return { operands: words.filter((word) => !word.startsWith("-")), options };
}

export function matchesText(rule: Rule, text: string): boolean {
  const subject = spacedFor(rule, text);
  return patternOf(rule).forms.some((runs) => matchesRuns(runs, subject));
}

export function isExactly(rule: Rule, text: string): boolean {
  return patternOf(rule).exact && matchesText(rule, text);
}

export function allows(rule: Rule, { name, text, fullText, computed }: SimpleCommand): boolean {
  if (computed) return false;
  // `Bash(timeout:*)` says nothing about what timeout runs.
  return matchesText(rule, text) || (patternOf(rule).head.includes(` ${name}`) && matchesText(rule, fullText));
}

/** The forms of a command that deny and ask rules are held against. */
export class Spellings {
  private readonly lines: Arg[][];
  private readonly texts: string[];

  constructor(private readonly command: SimpleCommand) {
    const { args, text, fullText } = command;
    const name = programName(command.name);
    const rests = name === "git" ? [args, gitSubcommand(args)] : [args];
    const names = name.startsWith("git-") ? ["git", name.slice(4)] : [name];
    this.lines = rests.map((rest) => [...names.map((value) => ({ value, known: true })), ...rest]);
    this.texts = [text, fullText, ...this.lines.map((line) => line.map(({ value }) => value).join(" "))];
  }

  match(rule: Rule): boolean {
    if (this.texts.some((text) => matchesText(rule, text))) return true;
    const wanted = patternOf(rule).words;
    const [program = "", ...subcommands] = wanted?.operands ?? [];
    if (!wanted || programName(program) !== this.lines[0]?.[0]?.value) return false;
    // Options may come in any order, and before the subcommand, where they may have values.
    const words = (this.lines.at(-1) ?? []).slice(1).map(({ value }) => value);
    const { options } = split(words);
    let next = 0;
    for (const [index, word] of words.entries()) {
      if (next === subcommands.length || word.startsWith("-")) continue;
      if (word === subcommands[next]) next++;
      else if (!words[index - 1]?.startsWith("-")) return false;
    }
    return next === subcommands.length && wanted.options.every((option) => options.includes(option));
  }

  /** Whether its computed arguments could turn out to match. */
  mayMatch(rule: Rule): boolean {
    if (!this.command.computed) return false;
    const { head, words } = patternOf(rule);
    return this.lines.some((line) => {
      const end = line.findIndex(({ known }) => !known);
      if (end < 0) return false;
      const start = line.slice(0, end).map(({ value }) => value);
      const operands = split(start).operands.join(" ");
      const wanted = words?.operands.join(" ");
      if (wanted !== undefined) return `${wanted} `.startsWith(`${operands} `) || operands.startsWith(`${wanted} `);
      return head.startsWith(`${start.join(" ")} `) || start.join(" ").startsWith(head);
    });
  }
}

export function exactRule(text: string): string {
  return `Bash(${text.trim().replaceAll("*", "\\*")})`;
}

/** The narrowest rule for a command that is likely to serve again. */
export function usefulRule({ text }: SimpleCommand): string {
  const prefix = REPEATED.exec(text)?.[0];
  return prefix && prefix !== text ? `Bash(${prefix}:*)` : exactRule(text);
}
