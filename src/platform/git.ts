import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { Failure } from "../protocol/problem.ts";
import { readBody, readLimited } from "./input.ts";
import { APART } from "./process-tree.ts";

const MAX_OUTPUT_BYTES = 500_000_000;

export interface GitOptions {
  /** Git is stopped if it writes more. */
  maxBytes?: number;
  input?: string;
  signal?: AbortSignal;
  env?: Record<string, string>;
}

/** Runs git with none of the caller's `GIT_*` variables, which a git hook sets to the user's own index. */
export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { input, signal, env, maxBytes = MAX_OUTPUT_BYTES } = options;
  signal?.throwIfAborted();
  const program = Bun.which("git", { PATH: process.env.PATH });
  if (!program) throw new Failure("git is not installed");
  // Bun's own error would blame the program.
  if (!existsSync(cwd)) throw new Failure(`${cwd} no longer exists`);
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const child = Bun.spawn([program, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), LC_ALL: "C", ...env },
    stdin: input === undefined ? "ignore" : Buffer.from(input),
    stderr: "pipe",
    // Out of the terminal's process group, so that ctrl+c cannot cut a write short.
    ...APART,
    signal,
  });
  async function read(stream: ReadableStream): Promise<Buffer> {
    const { bytes, truncated } = await readBody(new Response(stream), maxBytes);
    if (!truncated) return bytes;
    child.kill();
    throw new Failure(`git's output is over ${maxBytes / 1e6} MB`);
  }
  const [stdout, stderr, exitCode] = await Promise.all([
    read(child.stdout),
    read(child.stderr).then(String),
    child.exited,
  ]);
  signal?.throwIfAborted();
  if (exitCode !== 0)
    throw new Failure(`git failed (${stderr.trim().split("\n").at(-1) || `exit ${exitCode}`})`, { detail: stderr });
  return stdout;
}

interface ProjectOptions extends GitOptions {
  /** The filters and merge drivers in the repository's own config. Git can move files in or out only with them. */
  drivers?: "run" | "refuse";
}

const DRIVER = /^(?:filter\..+\.(?:clean|smudge|process)|merge\..+\.driver)$/s;

/** Runs git in the user's repository, and no program that its config names unless `drivers` says so. */
export async function projectGit(root: string, args: string[], options: ProjectOptions = {}): Promise<string> {
  const named = await git(root, ["config", "--list", "--name-only", "--show-scope", "-z"], { signal: options.signal });
  const own = [...named.toString().matchAll(/(?:local|worktree)\0([^\0]*)/g)].map(([, key = ""]) => key);
  const driver = options.drivers === "refuse" && own.find((key) => DRIVER.test(key));
  if (driver)
    throw new Failure(`Git needs ${driver} from this repository's config, and the folder is not trusted.`, {
      fix: "If you trust it, run: chanto trust",
    });
  const filters = options.drivers === "run" ? [] : own.filter((key) => key.startsWith("filter."));
  const settings = [["core.fsmonitor", "false"], ["core.hooksPath", "/dev/null"], ...filters.map((key) => [key, ""])];
  const env = Object.fromEntries([
    ["GIT_OPTIONAL_LOCKS", "0"],
    // A partial clone would otherwise fetch what it lacks, through whatever command its config names.
    ["GIT_ALLOW_PROTOCOL", ""],
    ["GIT_CONFIG_COUNT", String(settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
  return (await git(root, args, { ...options, env: { ...env, ...options.env } })).toString();
}

/** The folder that holds a checkout's HEAD. In a linked worktree, `.git` is a file that names it. */
export function gitFolder(root: string): string | undefined {
  const dotGit = join(root, ".git");
  const stat = statSync(dotGit, { throwIfNoEntry: false });
  if (!stat?.isFile()) return stat && dotGit;
  const named = /^gitdir: (.+?)\s*$/.exec(String(readLimited(dotGit)))?.[1];
  return named && resolve(root, named);
}

/** The folder that a repository's worktrees share. */
export function commonGitFolder(root: string): string | undefined {
  const folder = gitFolder(root);
  if (!folder || !existsSync(join(folder, "commondir"))) return folder;
  return resolve(folder, String(readLimited(join(folder, "commondir"))).trim());
}

/** The checked-out branch, or the short id of a detached HEAD. Reads files only, so it takes no time. */
export function currentBranch(root: string): string | undefined {
  const folder = gitFolder(root);
  if (!folder || !existsSync(join(folder, "HEAD"))) return undefined;
  const head = String(readLimited(join(folder, "HEAD"))).trim();
  return /^ref: refs\/heads\/(.+)$/.exec(head)?.[1] ?? /^[0-9a-f]{7}/.exec(head)?.[0];
}
