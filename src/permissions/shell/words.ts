import { readdirSync } from "node:fs";
import type { CommandExpansionPart, ParameterExpansionPart, Word, WordPart } from "unbash";
import { MACOS, WINDOWS } from "../../platform/system.ts";
import { isRooted } from "../../platform/windows/paths.ts";
import { escapeGlob, exists } from "../paths.ts";
import { type Arg, computed, literal } from "./analysis.ts";
import type { Host } from "./host.ts";
import type { Scope } from "./scope.ts";

const MAX_EXPANSION = 2000;
/** Flags, subscripts and modifiers, which bash takes for plain text. */
const ZSH_EXPANSION = /\$(?:[~=^+]+[\w{(]|#?\w{1,100}(?:\[|:[aAcefFghlPqQrsStuwWx&]))/;

export interface Expansion {
  scope: Scope;
  host: Host;
  /** Whether patterns are matched against real files. */
  globs: boolean;
}

/** A word in the making: its text, and the same as a glob. */
interface Draft {
  value: string;
  glob: string;
}

function text(value: string): Draft[] {
  return [{ value, glob: escapeGlob(value) }];
}

/** The arguments that the shell would make of a word. What cannot be told becomes one computed argument. */
export function expandWord(word: Word, expansion: Expansion): Arg[] {
  const { parts } = word;
  const unquoted =
    parts
      ?.filter(({ type }) => type !== "SingleQuoted")
      .map((part) => part.text)
      .join("") ?? word.text;
  if (ZSH_EXPANSION.test(unquoted)) expansion.host.doubt(`zsh would read ${word.text} differently`, true);
  if (!parts) return [withHome(word, word.value, expansion.scope)];
  const choices = parts.map((part) => expandPart(part, false, expansion));
  const braces = parts.some(({ type }) => type === "BraceExpansion");
  // Braces expand first, and so can assemble a variable's name or a leading tilde.
  if (braces && /[~$]/.test(word.text)) return [computed(word.value)];
  const drafts = combine(choices);
  if (!drafts) return [computed(word.value)];

  const wild = parts.some(({ type }) => type === "Glob");
  const quoted = /["']/.test(word.text);
  return drafts.flatMap(({ value, glob }) => {
    if (value === "" && !quoted) return [];
    const arg = withHome(word, value, expansion.scope);
    if (!wild || !arg.known || !expansion.globs) return [arg];
    const home = arg.value.slice(0, arg.value.length - value.length + 1);
    const matches = matchFiles(arg.value === value ? glob : escapeGlob(home) + glob.slice(1), expansion.scope);
    if (!matches) return [computed(word.value)];
    const found = matches.map((name) => ({ value: name, known: true, matched: true }));
    // A bracket is matched loosely, so the shell may find nothing and pass the word on.
    return found.length === 0 || value.includes("[") ? [arg, ...found] : found;
  });
}

function combine(choices: (Draft[] | undefined)[]): Draft[] | undefined {
  let drafts = text("");
  for (const choice of choices) {
    if (!choice || drafts.length * choice.length > MAX_EXPANSION) return undefined;
    drafts = drafts.flatMap((a) => choice.map((b) => ({ value: a.value + b.value, glob: a.glob + b.glob })));
  }
  return drafts;
}

function withHome(word: Word, value: string, scope: Scope): Arg {
  if (!word.text.replaceAll("\\\n", "").startsWith("~")) return literal(value);
  const home = scope.lookUp("HOME");
  return home?.known && /^~(?:\/|$)/.test(word.text) ? literal(home.value + value.slice(1)) : computed(value);
}

function expandPart(part: WordPart, quoted: boolean, expansion: Expansion): Draft[] | undefined {
  const { scope, host } = expansion;
  const fixed = (arg: Arg | undefined): Draft[] | undefined =>
    arg?.known && (quoted || !/[\s*?[(]/.test(arg.value)) ? text(arg.value) : undefined;
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return text(part.value);
    case "DoubleQuoted":
      return combine(part.parts.map((child) => expandPart(child, true, expansion)));
  }
  host.visit(part, scope);
  switch (part.type) {
    case "Glob":
      if (part.kind !== "bracket") return [{ value: part.value, glob: part.value }];
      return /[$`/{]/.test(part.text) ? undefined : [{ value: part.value, glob: "?" }];
    case "BraceExpansion":
      return alternatives(part.text.slice(1, -1))?.flatMap(text);
    case "SimpleExpansion":
      return fixed(scope.lookUp(part.text.slice(1)));
    case "ParameterExpansion":
      return fixed(parameterValue(part, scope));
    case "CommandExpansion":
      return fixed(part.text === "$(pwd)" ? scope.lookUp("PWD") : (temporaryPath(part, scope) ?? quotedText(part)));
    case "ProcessSubstitution":
      return text(part.operator === "<" ? "/dev/stdin" : "/dev/stdout");
    default:
      return undefined;
  }
}

function alternatives(inside: string): string[] | undefined {
  if (/^[\w./+=@%:-]*,[\w./+=@%:,-]*$/.test(inside)) return inside.split(",");
  const [, from, to] = /^([1-9]\d?|0)\.\.([1-9]\d?)$/.exec(inside) ?? [];
  const length = Number(to) - Number(from) + 1;
  return length > 0 ? Array.from({ length }, (_, index) => String(Number(from) + index)) : undefined;
}

/** `${NAME}`, and `${NAME:-word}` where the variable is not empty. */
function parameterValue({ parameter, text }: ParameterExpansionPart, scope: Scope): Arg | undefined {
  const value = scope.lookUp(parameter);
  return text === `\${${parameter}}` || (value?.value && text.startsWith(`\${${parameter}:-`)) ? value : undefined;
}

/** `$(mktemp)` makes a new name in the temporary folder. This one stands for it. */
function temporaryPath({ text }: CommandExpansionPart, scope: Scope): Arg | undefined {
  const temp = /^(?:\$\(|`)mktemp(?: -d| --directory)?[)`]$/.test(text) ? scope.lookUp("TMPDIR") : undefined;
  return temp?.known && temp.value.startsWith("/") ? literal(`${temp.value}/tmp.XXXXXXXXXX`) : undefined;
}

/** `$(cat <<'EOF' … EOF)` is how a long message is quoted. */
function quotedText({ script }: CommandExpansionPart): Arg | undefined {
  const command = script?.commands.length === 1 ? script.commands[0]?.command : undefined;
  if (command?.type !== "Command" || command.name?.text !== "cat") return undefined;
  const [only, ...more] = [...command.prefix, ...command.suffix];
  if (only?.type !== "HereDoc" || more.length > 0 || only.descriptor || only.operator !== "<<") return undefined;
  return only.delimiter?.quoted ? literal(only.body.text.replace(/(?<!\n)\n+$/, "")) : undefined;
}

/** The names that a glob matches, spelled as the shell would pass them. Undefined if they cannot all be told. */
function matchFiles(glob: string, { folders }: Scope): string[] | undefined {
  const starts = glob.startsWith("/") ? [""] : folders?.map((folder) => `${folder}/`);
  // To zsh, ** is any number of folders.
  if (!starts || glob.includes("**/")) return undefined;
  // Only a pattern that starts from the current folder, with no backslash between its names, is matched.
  if (WINDOWS && (isRooted(glob) || glob.includes("\\\\"))) return undefined;
  const matches = new Set<string>();
  for (const start of starts) {
    let found = [""];
    for (const [index, segment] of glob.split("/").entries()) {
      const stems = index === 0 ? found : found.map((path) => `${path}/`);
      found = stems.flatMap((stem) => namesMatching(segment, start + stem).map((name) => stem + name));
      if (found.length > MAX_EXPANSION) return undefined;
    }
    for (const path of found) if (exists(start + path)) matches.add(path);
  }
  return [...matches].sort();
}

function namesMatching(segment: string, folder: string): string[] {
  if (!/[*?]/.test(segment.replace(/\\./gs, ""))) return [segment.replace(/\\(.)/gs, "$1")];
  const pattern = new Bun.Glob(segment);
  try {
    // The bash that macOS ships lets ".*" match the parent folder.
    const names = [...readdirSync(folder), ...(MACOS ? [".."] : [])];
    return names.filter((name) => (segment.startsWith(".") || !name.startsWith(".")) && pattern.match(name));
  } catch {
    return [];
  }
}
