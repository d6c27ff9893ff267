import type { Environment } from "../process.ts";

/** Windows ignores the case of a variable's name, so of `Path` and `PATH` only the later one is kept. */
export function windowsEnvironment(env: Environment): Environment {
  const byName = new Map(Object.entries(env).map((entry) => [entry[0].toUpperCase(), entry]));
  const PATH = byName.get("PATH")?.[1];
  byName.delete("PATH");
  // Or a shim such as npx.cmd would run a `node` that it finds in the project.
  return { NoDefaultCurrentDirectoryInExePath: "1", ...Object.fromEntries(byName.values()), PATH };
}

/** The entries of a PATH that do not depend on the current folder. */
export function fixedFolders(path = ""): string[] {
  return path
    .split(";")
    .map((entry) => entry.replaceAll('"', ""))
    .filter((entry) => /^(?:[a-z]:[\\/]|\\\\)/i.test(entry));
}
