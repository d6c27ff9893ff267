import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { isInside } from "../platform/paths.ts";
import { escapeGlob, realPath } from "./paths.ts";
import { perRule, type Rule } from "./rules.ts";

/** A folder or file, and what must match below it. */
interface Pattern {
  base: string;
  globs?: Bun.Glob[];
}

/** The folders that a rule's path may start from, and the rest of it. */
function anchored({ effect, spec = "//", source }: Rule): { starts: string[]; rest: string; floats?: boolean } {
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
  const fold = (text: string): string => (strict ? text.toLowerCase() : text);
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

  return [...new Set(starts)].flatMap((start) => {
    const base = resolve(start, ...literal);
    // A link in a project must not lead an allow rule out of it.
    const bases = strict || /^(?:\/\/|~)/.test(rule.spec ?? "") ? [base, realPath(base)] : [base];
    const patterns = [...new Set(bases)].map((one) => below(one, names.slice(literal.length).join("/")));
    // Brackets are as often part of a name, as in app/[id]/page.tsx.
    if (rest.includes("[")) patterns.push(below(resolve(start, ...names), ""));
    return floats ? [...patterns, below(start, `**/${names.join("/")}`)] : patterns;
  });
});

/** Whether a `Read`, `Edit` or `Cd` rule covers an absolute path. A rule for a folder covers all that is in it. */
export function coversPath(rule: Rule, path: string): boolean {
  const wanted = rule.effect === "allow" ? path : path.toLowerCase();
  return patternsOf(rule).some(({ base, globs }) => {
    if (!isInside(base, wanted)) return false;
    if (!globs) return true;
    const rest = wanted.slice(base === "/" ? 1 : base.length + 1);
    return globs.some((glob) => glob.match(rest));
  });
}

/** Whether a rule spells out the kind of file that `test` looks for, as `*.pem` does and `src/**` does not. */
export function spellsOut({ spec }: Rule, test: (path: string) => boolean): boolean {
  if (spec === undefined) return false;
  const path = spec.startsWith("~/") ? homedir() + spec.slice(1) : `/${spec}`.replace(/^\/+/, "/");
  return test(path.replace(/\*+/g, "x"));
}

/** The rule for just this file or folder. */
export function ruleForPath(tool: "Read" | "Edit", path: string, root: string): string {
  if (isInside(root, path)) return `${tool}(/${escapeGlob(relative(root, path)) || "**"})`;
  if (isInside(homedir(), path)) return `${tool}(~/${escapeGlob(relative(homedir(), path))})`;
  return `${tool}(/${escapeGlob(path)})`;
}
