import { homedir } from "node:os";
import { posix } from "node:path";
import { isInside, portablePath, relativePath } from "../platform/paths.ts";
import { MACOS, WINDOWS } from "../platform/system.ts";
import { fromPortable, portableRule } from "../platform/windows/paths.ts";
import { escapeGlob, realPath } from "./paths.ts";
import { perRule, plainSpaces, type Rule } from "./rules.ts";

/** A folder or file, as `portablePath` spells it, and what must match below it. */
interface Pattern {
  base: string;
  globs?: Bun.Glob[];
}

function specOf({ spec = "//" }: Rule): string {
  return WINDOWS ? portableRule(spec) : spec;
}

function realBase(base: string): string {
  const native = WINDOWS ? fromPortable(base) : base;
  return native === undefined ? base : portablePath(realPath(native));
}

/** For deny and ask rules. macOS also takes "é" as one character and as two for the same name. */
function loosely(text: string): string {
  return plainSpaces(MACOS ? text.normalize() : text).toLowerCase();
}

/** The folders that a rule's path may start from, and the rest of it. */
function anchored(rule: Rule): { starts: string[]; rest: string; floats?: boolean } {
  const { effect, source } = rule;
  const spec = specOf(rule);
  if (spec.startsWith("//")) return { starts: ["/"], rest: spec.slice(2) };
  if (spec === "~" || spec.startsWith("~/")) return { starts: [homedir()], rest: spec.slice(2) };
  const strict = effect !== "allow";
  // Whoever denies /etc/hosts means the system's file, though the syntax says the project's.
  if (spec.startsWith("/")) {
    const absolute = strict && /^\/(?:etc|home|Users|root|private)\//.test(spec);
    return { starts: absolute ? [source.anchor, "/"] : [source.anchor], rest: spec.slice(1) };
  }
  const rest = spec.replace(/^\.\//, "");
  const name = rest.replace(strict ? /\/\*{0,2}$/ : /\/$/, "");
  const floats = !name.includes("/") && !/^\.{0,2}$/.test(name);
  return { starts: strict && !rest.startsWith("..") ? [source.cwd, source.root] : [source.cwd], rest, floats };
}

const patternsOf = perRule((rule): Pattern[] => {
  const strict = rule.effect !== "allow";
  const fold = (text: string): string => (strict ? loosely(text) : text);
  const { starts, rest, floats } = anchored(rule);
  const names = rest
    .replace(/\/\*\*$/, "")
    .split("/")
    .filter(Boolean);
  const wild = names.findIndex((name) => /[*?[{\\]/.test(name));
  const literal = wild < 0 ? names : names.slice(0, wild);
  const below = (base: string, glob: string): Pattern => ({
    base: fold(base),
    globs: glob ? [glob, `${glob}/**`].map((one) => new Bun.Glob(fold(one).replace(/^!/, "\\!"))) : undefined,
  });

  return [...new Set(starts.map(portablePath))].flatMap((start) => {
    const base = posix.resolve(start, ...literal);
    // A link in a project must not lead an allow rule out of it.
    const bases = strict || /^(?:\/\/|~)/.test(specOf(rule)) ? [base, realBase(base)] : [base];
    if (strict && plainSpaces(rest) !== rest) bases.push(realBase(posix.resolve(start, ...literal.map(plainSpaces))));
    const patterns = [...new Set(bases)].map((one) => below(one, names.slice(literal.length).join("/")));
    // Brackets are as often part of a name, as in app/[id]/page.tsx.
    if (rest.includes("[")) patterns.push(below(posix.resolve(start, ...names), ""));
    return floats ? [...patterns, below(start, `**/${names.join("/")}`)] : patterns;
  });
});

/** Whether a `Read`, `Edit` or `Cd` rule covers an absolute path. A rule for a folder covers all that is in it. */
export function coversPath(rule: Rule, path: string): boolean {
  const wanted = rule.effect === "allow" ? portablePath(path) : loosely(portablePath(path));
  return patternsOf(rule).some(({ base, globs }) => {
    if (!isInside(base, wanted)) return false;
    if (!globs) return true;
    const rest = wanted.slice(base === "/" ? 1 : base.length + 1);
    return globs.some((glob) => glob.match(rest));
  });
}

/** Whether a rule spells out the kind of file that `test` looks for, as `*.pem` does and `src/**` does not. */
export function spellsOut(rule: Rule, test: (path: string) => boolean): boolean {
  if (rule.spec === undefined) return false;
  const spec = specOf(rule);
  const path = spec.startsWith("~/") ? homedir() + spec.slice(1) : `/${spec}`.replace(/^\/+/, "/");
  return test(path.replace(/\*+/g, "x"));
}

/** The rule for just this file or folder. */
export function ruleForPath(tool: "Read" | "Edit", path: string, root: string): string {
  if (isInside(root, path)) return `${tool}(/${escapeGlob(relativePath(root, path)) || "**"})`;
  if (isInside(homedir(), path)) return `${tool}(~/${escapeGlob(relativePath(homedir(), path))})`;
  return `${tool}(/${escapeGlob(portablePath(path))})`;
}
