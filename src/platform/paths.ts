import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { realPathOf, textIn } from "./disk.ts";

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
  return resolve(base, path === "~" || path.startsWith("~/") ? homedir() + path.slice(1) : path);
}

/** Whether `path` is `folder` or lies below it. Both are absolute and normalized; links are not followed. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Relative to `base` where the path lies inside it, else unchanged. */
export function relativeIfInside(base: string, path: string): string {
  return isInside(base, path) ? relative(base, path) || "." : path;
}

export function withTilde(path: string): string {
  return isInside(homedir(), path) ? join("~", relative(homedir(), path)) : path;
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
