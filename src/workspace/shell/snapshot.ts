import { mkdtempSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { type Environment, runProcess } from "../../platform/process.ts";
import { workingFolder } from "../../platform/working-folder.ts";
import type { Janitor } from "./janitor.ts";
import { familyOf, type ShellProgram, scriptArgv, sourceIfPresent } from "./program.ts";
import { quote } from "./quote.ts";

/** What the user's login shell adds to a bare one. */
export interface Snapshot {
  path: string[];
  /** Shell code that defines the aliases and functions. */
  preamble: string[];
  timedOut?: boolean;
}

export const NO_SNAPSHOT: Snapshot = { path: [], preamble: [] };

const TIMEOUT_MS = 5000;
const BORDER = "<chanto-snapshot>";

/** Each prints the aliases, the functions' names, and the functions. */
const LISTINGS = {
  bash: ["builtin alias -p", "builtin compgen -A function", "builtin declare -f"],
  zsh: ["builtin alias -rL", "builtin typeset +f", "builtin typeset -f"],
  sh: [],
};

/** Loads the definitions without expanding aliases in them, and in the dialect that they were written in. */
const LOADERS = {
  bash: (file: string) => `shopt -u expand_aliases; shopt -s extglob; . ${file}; shopt -s expand_aliases`,
  zsh: (file: string) => `emulate zsh -o no_aliases -c ${quote(`. ${file}`)}`,
};

/** Asks the login shell once. A shell that fails or takes too long gives an empty snapshot. */
export async function takeSnapshot(
  shell: ShellProgram,
  env: Environment,
  janitor: Janitor,
  signal: AbortSignal,
): Promise<Snapshot> {
  const login = env.SHELL || shell.path;
  const family = familyOf(login);
  // Another family's functions would not parse, so only its PATH is taken.
  const listings = family === shell.family ? LISTINGS[family] : [];
  const script = ["", "printenv PATH", ...listings].map((part) => `${part}\necho '${BORDER}'`).join("\n");
  const interactive = family === "sh" ? [] : ["-i"];
  // Not in the project: a start-up file may run what it finds in the current folder.
  const options = { cwd: env.HOME || homedir(), env, signal, timeoutMs: TIMEOUT_MS, graceMs: 0 };
  // Marked, so that an agent or daemon that the start-up files launch does not pile up with each session.
  const marked = shell.family === "sh" ? [] : scriptArgv(shell, `${janitor.marking}; exec "$@"`);
  janitor.start();
  const result = await runProcess([...marked, login, "-l", ...interactive, "-c", script], options);
  if (result.killed) return { ...NO_SNAPSHOT, timedOut: result.killed === "timeout" };

  const [, path = "", aliases = "", names = "", functions = ""] = result.stdout.split(`${BORDER}\n`);
  const folders = path.trim().split(delimiter).filter(isAbsolute);
  const wanted = names.split("\n").filter((name) => /^[A-Za-z][\w:.-]*$/.test(name) && !isPromptHook(name));
  if (shell.family === "sh" || listings.length === 0 || (wanted.length === 0 && !aliases.trim()))
    return { path: folders, preamble: [] };

  // Out of the sandbox's reach, as unsandboxed commands run these files too.
  const folder = mkdtempSync(join(workingFolder("shell"), "snapshot-"));
  janitor.removeAtEnd(folder);
  const [stubsFile, functionsFile] = [join(folder, "stubs.sh"), join(folder, "functions.sh")];
  // Parsing every function would cost each command milliseconds, so a stub loads them at the first call.
  const stubs = wanted.map((name) => `function ${name} { __load; \\${name} "$@"; }`);
  const load = `__load() { unset -f ${wanted.join(" ")}; ${LOADERS[shell.family](quote(functionsFile))}; }`;
  writeFileSync(functionsFile, functions);
  writeFileSync(stubsFile, [load, ...stubs, aliases].join("\n"));
  return { path: folders, preamble: [sourceIfPresent(stubsFile)] };
}

/** Functions that a shell calls by itself, to dress an interactive session. */
function isPromptHook(name: string): boolean {
  return /^(chpwd|precmd|preexec|zshexit|command_not_found_handler?|TRAP[A-Z]+)$/.test(name);
}

/** What Chanto was started with comes first, so that an activated toolchain stays in force. */
export function mergePath(inherited: string | undefined, login: string[]): string | undefined {
  return [...new Set([...(inherited ? inherited.split(delimiter) : []), ...login])].join(delimiter) || undefined;
}
