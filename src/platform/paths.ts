import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { realPathOf, textIn } from "./disk.ts";
import { WINDOWS } from "./system.ts";
import { folded, isRemote, toNative, toPortable } from "./windows/paths.ts";

/** Where Chanto keeps its config, sessions and checkpoints. */
export function chantoHome(): string {
  const { CHANTO_HOME, XDG_CONFIG_HOME } = process.env;
  if (CHANTO_HOME) return resolve(CHANTO_HOME);
  const classic = join(homedir(), ".chanto");
  return XDG_CONFIG_HOME && isAbsolute(XDG_CONFIG_HOME) && !existsSync(classic)
    ? join(XDG_CONFIG_HOME, "chanto")
    : classic;
}

/** Makes a path absolute, reading a leading `~` as the home folder. */
export function resolvePath(base: string, path: string): string {
  if (path === "~" || path.startsWith("~/") || path.startsWith(`~${sep}`)) return resolve(homedir() + path.slice(1));
  return resolve(base, WINDOWS ? toNative(path, tmpdir()) : path);
}

/** An absolute path with forward slashes, as rules and patterns see it. On Windows, `C:\x` is `/c/x`. */
export function portablePath(path: string): string {
  return WINDOWS ? toPortable(path) : path;
}

/** With forward slashes on every system, as git, globs and bash want it. */
export function relativePath(base: string, path: string): string {
  return WINDOWS ? relative(base, path).replaceAll(sep, "/") : relative(base, path);
}

/** Whether `path` is `folder` or lies below it. Both are absolute and normalized; links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const outer = WINDOWS ? folded(folder) : folder;
  const inner = WINDOWS ? folded(path) : path;
  return inner === outer || inner.startsWith(outer.endsWith(sep) ? outer : outer + sep);
}

/** Whether a path must not even be looked at, since that would sign in to another machine than `known` is on. */
export function isElsewhere(path: string, known: string): boolean {
  return WINDOWS && isRemote(path, known);
}

/** Relative to `base` where the path lies inside it, else unchanged. */
export function relativeIfInside(base: string, path: string): string {
  return isInside(base, path) ? relativePath(base, path) || "." : path;
}

export function withTilde(path: string): string {
  return isInside(homedir(), path) ? join("~", relative(homedir(), path)) : path;
}

/** For people to read: relative inside the project, and from `~` inside the home folder. */
export function shortPath(root: string, path: string): string {
  return withTilde(relativeIfInside(root, path));
}

/** The folder and each one above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** The top folder of the repository that holds `cwd`, or `cwd` outside git. */
export function projectRoot(cwd: string): string {
  return ancestors(cwd).find((folder) => existsSync(join(folder, ".git"))) ?? cwd;
}

/** The checkout that Chanto made this worktree from, whose trust and saved rules hold in it. Otherwise `root`. */
export function mainCheckout(root: string): string {
  const folder = dirname(root);
  if (folder.endsWith(`${sep}.chanto${sep}worktrees`)) return mainCheckout(dirname(dirname(folder)));
  const ofRuns =
    basename(dirname(folder)) === "worktrees" &&
    dirname(folder) === realPathOf(join(chantoHome(), "runs", "worktrees"));
  const project = ofRuns && textIn(join(folder, "project"));
  return project ? mainCheckout(project) : root;
}

/** A project's name in Chanto's home. */
export function projectKey(root: string): string {
  return Bun.SHA256.hash(root, "hex").slice(0, 16);
}
