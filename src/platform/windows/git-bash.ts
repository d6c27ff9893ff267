import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { win32 } from "node:path";
import { Failure } from "../../protocol/problem.ts";
import type { Environment } from "../process.ts";
import { fixedFolders, windowsEnvironment } from "./environment.ts";
import { toNative } from "./paths.ts";

const { join, resolve } = win32;
const OVERRIDES = ["CHANTO_SHELL", "CLAUDE_CODE_GIT_BASH_PATH"];

/** The bash of Git for Windows or MSYS2. Its runtime lies beside it, which is not so for WSL's `bash.exe`. */
export function findGitBash(env: Environment = process.env, exists: (path: string) => boolean = existsSync): string {
  const bashNear = (folder: string): string | undefined =>
    // The folder is the installation's top, its cmd or bin, or its usr\bin or mingw64\bin.
    [".", "..", "..\\.."]
      .map((up) => resolve(folder, up, "usr", "bin", "bash.exe"))
      .find((bash) => exists(bash) && exists(join(bash, "..", "msys-2.0.dll")));

  const override = OVERRIDES.find((name) => env[name]);
  if (override) {
    const [named = ""] = fixedFolders(toNative(env[override] ?? "", ""));
    const found = /[\\/]bash(?:\.exe)?$/i.test(named) && bashNear(join(named, ".."));
    if (found) return found;
    throw new Failure(`${override} (${env[override]}) is not the bash of Git for Windows or MSYS2.`, {
      fix: "Give its full path, such as C:\\Program Files\\Git\\bin\\bash.exe.",
    });
  }

  const usual = [
    [env.ProgramFiles, "Git"],
    [env["ProgramFiles(x86)"], "Git"],
    [env.LOCALAPPDATA, "Programs\\Git"],
    [env.USERPROFILE, "scoop\\apps\\git\\current"],
  ].flatMap(([base, folder = ""]) => (base ? [join(base, folder, "usr", "bin")] : []));
  for (const folder of [...fixedFolders(env.PATH), ...usual]) {
    const found = ["git.exe", "bash.exe"].some((name) => exists(join(folder, name))) && bashNear(folder);
    if (found) return found;
  }
  throw new Failure("Commands on Windows need Git Bash, which was not found.", {
    fix: "Install Git for Windows (winget install Git.Git), or set CHANTO_SHELL to the path of its bash.exe.",
  });
}

/** What Git's own launcher sets up. Its tools come first, or `find` and `sort` would be Windows' programs of those names. */
export function gitBashEnvironment(bash: string, given: Environment): Environment {
  const env = windowsEnvironment(given);
  const tools = [join(bash, "..", "..", "..", "mingw64", "bin"), join(bash, "..")];
  return {
    MSYSTEM: "MINGW64",
    ...env,
    HOME: env.HOME || homedir(),
    PATH: [...tools, ...fixedFolders(env.PATH)].join(";"),
  };
}
