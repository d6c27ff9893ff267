import { basename } from "node:path";
import type { Environment } from "./process.ts";
import { WINDOWS } from "./system.ts";
import { fixedFolders, windowsEnvironment } from "./windows/environment.ts";
import { findGitBash, gitBashEnvironment } from "./windows/git-bash.ts";

/** What `Bun.spawn` takes to start a program. */
export interface Launchable {
  argv: string[];
  env: Environment;
}

/** Looks on the PATH alone. Left to itself, Windows would take a program in the current folder first. */
export function launchable(argv: string[], given: Environment = process.env, cwd?: string): Launchable {
  if (!WINDOWS) return { argv, env: given };
  const env = windowsEnvironment(given);
  const [name = "", ...args] = argv;
  const program = Bun.which(name, { PATH: fixedFolders(env.PATH).join(";"), cwd });
  if (!program) throw Object.assign(new Error(`Executable not found in $PATH: "${name}"`), { code: "ENOENT" });
  return { argv: [program, ...args], env };
}

/** Runs a command that the user configured, in a POSIX shell: `shell`, or on Windows Git Bash. */
export function inShell(command: string, env: Environment, shell = ["/bin/sh"]): Launchable {
  if (!WINDOWS) return { argv: [...shell, "-c", command], env };
  const bash = findGitBash();
  // Git Bash reads its command line by other rules than Windows writes it by, which would lose backslashes.
  return {
    argv: [bash, "--norc", "-c", 'eval "$CHANTO_COMMAND"'],
    env: { ...gitBashEnvironment(bash, env), CHANTO_COMMAND: command },
  };
}

/** A program's name as rules and tables know it. Some systems take `GIT` for `git`, and Windows `git.exe` too. */
export function programName(path: string): string {
  const name = basename(path).toLowerCase();
  return WINDOWS ? name.replace(/\.(?:exe|com|cmd|bat)$/, "") : name;
}

/** On Windows, `python3` is usually a stub that opens the store. */
export const PYTHON: string = WINDOWS ? "python" : "python3";

export function inVirtualEnv(folder: string, program: string): string {
  return WINDOWS ? `${folder}/Scripts/${program}.exe` : `${folder}/bin/${program}`;
}
