import { basename } from "node:path";
import { WINDOWS } from "../../platform/system.ts";
import { findGitBash } from "../../platform/windows/git-bash.ts";
import { Failure } from "../../protocol/problem.ts";
import { quote } from "./quote.ts";

export interface ShellProgram {
  path: string;
  family: "bash" | "zsh" | "sh";
}

/** Commands are judged and written as bash, so zsh gives up the forms that would mean something else. */
const DIALECTS = {
  bash: { flags: ["--norc"], setup: "shopt -s expand_aliases", read: "IFS= read -r -d '' __command" },
  zsh: {
    flags: ["-f"],
    setup: "setopt no_nomatch no_equals no_bare_glob_qual no_multios no_bg_nice sh_word_split ksh_arrays",
    read: "IFS= read -r -d '' __command",
  },
  sh: {
    flags: [],
    setup: ":",
    read: `__command=$(while IFS= read -r l; do printf '%s\\n' "$l"; done; printf %s "$l")`,
  },
};

const RUN = 'eval "$__command" 9>&-';

export function familyOf(path: string): ShellProgram["family"] {
  const name = basename(path);
  return name.includes("bash") ? "bash" : name.includes("zsh") ? "zsh" : "sh";
}

/** `CHANTO_SHELL`, else the login shell if it is bash or zsh, else bash, else sh. On Windows, Git Bash. */
export function findShell(): ShellProgram {
  if (WINDOWS) return { path: findGitBash(), family: "bash" };
  const { CHANTO_SHELL, SHELL = "", PATH } = process.env;
  const wanted = CHANTO_SHELL
    ? [CHANTO_SHELL]
    : [familyOf(SHELL) === "sh" ? "" : SHELL, "bash", "/bin/bash", "/bin/sh"];
  for (const name of wanted) {
    const path = name && Bun.which(name, { PATH });
    if (path && !/^(fish|nu|t?csh|pwsh)$/.test(basename(path))) return { path, family: familyOf(path) };
  }
  throw new Failure(CHANTO_SHELL ? `CHANTO_SHELL (${CHANTO_SHELL}) is not a POSIX shell.` : "No shell was found.", {
    fix: "Set CHANTO_SHELL to the path of bash or zsh.",
  });
}

/**
 * A shell that runs the command given on its standard input, where its size has no limit and `pkill -f` cannot
 * match it. All output goes to standard output; standard error gets a NUL and the final folder.
 */
export function shellArgv(shell: ShellProgram, preamble: string[]): string[] {
  const { setup, read } = DIALECTS[shell.family];
  const script = [
    read,
    "exec </dev/null 9>&2 2>&1",
    setup,
    ...preamble,
    // In zsh, `path` and `status` are not free for a script to use unless a function hides them.
    shell.family === "zsh" ? `() { local -h path status; ${RUN}; }` : RUN,
    "{ __status=$?; set +ex; } 2>/dev/null",
    `{ \\printf '\\0'; \\pwd ${WINDOWS ? "-W" : "-P"}; } >&9 2>/dev/null`,
    "\\exit $__status",
  ];
  // On one line, so that an error's line number counts from the start of the command.
  return scriptArgv(shell, script.join("; "));
}

/** Runs a script without the user's start-up files. */
export function scriptArgv({ path, family }: ShellProgram, script: string): string[] {
  return [path, ...DIALECTS[family].flags, "-c", script, family];
}

export function sourceIfPresent(file: string): string {
  return `[ ! -r ${quote(file)} ] || . ${quote(file)}`;
}
