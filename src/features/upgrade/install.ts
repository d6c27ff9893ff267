import { accessSync, constants, existsSync, realpathSync, renameSync, statSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { namesIn } from "../../platform/disk.ts";
import { withTilde } from "../../platform/paths.ts";
import { runProcess } from "../../platform/process.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";

const START_TIMEOUT_MS = 60_000;

/** Whoever put the executable in such a folder keeps a record of it, which an upgrade would make false. */
const MANAGERS: [place: RegExp, name: string][] = [
  [/[\\/]node_modules[\\/]/, "npm or bun"],
  [/\/Cellar\//, "Homebrew"],
  [/^\/nix\/store\//, "Nix"],
  [/\\scoop\\apps\\/i, "Scoop"],
];

/** The running executable, behind any links. Throws if it is not Chanto's to replace. */
export function replaceableExecutable(): string {
  const path = Bun.isStandaloneExecutable ? realpathSync(process.execPath) : Bun.main;
  const manager = MANAGERS.find(([place]) => place.test(path))?.[1];
  if (manager) {
    throw new Failure(`This Chanto was installed by ${manager}.`, { fix: "Install the new version the same way." });
  }
  if (!Bun.isStandaloneExecutable || isBuiltInCheckout(path)) {
    throw new Failure("This Chanto belongs to a copy of its source.", { fix: "Run git pull there, then ./chanto.sh." });
  }
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch {
    throw new Failure(`Chanto cannot be replaced, as you cannot write to ${withTilde(dirname(path))}.`, {
      fix: "Upgrade as that folder's owner, or move chanto to a folder of your own.",
    });
  }
  return path;
}

function isBuiltInCheckout(path: string): boolean {
  return basename(dirname(path)) === "dist" && existsSync(join(path, "../../chanto.sh"));
}

/** Leaves either the old executable at `path`, or a whole new one that has been seen to start. */
export async function install(path: string, executable: Blob, version: string, signal: AbortSignal): Promise<void> {
  // Beside the old one, as only a rename within a file system is atomic.
  const staged = join(dirname(path), `.${process.pid}-new-${basename(path)}`);
  try {
    await write(staged, executable, statSync(path).mode & 0o777);
    await requireStart(staged, version, signal);
    if (process.platform === "win32") await replaceLocked(path, staged);
    else renameSync(staged, path);
  } catch (error) {
    signal.throwIfAborted();
    throw new Failure(`Chanto ${version} was not installed: ${toProblem(error).message}`, {
      fix: `${withTilde(path)} is unchanged.`,
    });
  } finally {
    await rm(staged, { force: true });
  }
}

async function write(path: string, content: Blob, mode: number): Promise<void> {
  await using file = await open(path, "wx", 0o600);
  await file.writeFile(await content.bytes());
  await file.chmod(mode);
  // Or a power cut soon after the rename could leave an empty file.
  await file.sync();
}

async function requireStart(path: string, version: string, signal: AbortSignal): Promise<void> {
  const { exitCode, stdout, stderr } = await runProcess([path, "--version"], { signal, timeoutMs: START_TIMEOUT_MS });
  if (exitCode !== 0)
    throw new Failure(`it does not start here (exit code ${exitCode}). ${stderr.slice(0, 500)}`.trim());
  if (stdout.trim() !== `${version} (Chanto)`) throw new Failure(`it calls itself "${stdout.trim().slice(0, 80)}".`);
}

/** Windows lets a running executable be renamed, but not overwritten or removed. The next upgrade clears it away. */
export async function replaceLocked(path: string, staged: string): Promise<void> {
  const [folder, prefix] = [dirname(path), `.${basename(path)}-old-`];
  const earlier = namesIn(folder).filter((name) => name.startsWith(prefix));
  // Some may still be running.
  await Promise.allSettled(earlier.map((name) => rm(join(folder, name))));
  const aside = join(folder, prefix + Date.now());
  renameSync(path, aside);
  try {
    renameSync(staged, path);
  } catch (error) {
    renameSync(aside, path);
    throw error;
  }
}
