import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { namesIn } from "../../platform/disk.ts";
import { claudeHome, codexHome, managedFolder, opencodeHome } from "../../platform/homes.ts";
import { ancestors, chantoHome, isInside } from "../../platform/paths.ts";

/** A file that may hold instructions. A project's files have less freedom than the user's own. */
export interface Candidate {
  path: string;
  owner: "user" | "project";
  /** The folder that its `paths:` globs start from. */
  base: string;
}

function rulesIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  const rules = new Bun.Glob("**/*.{md,mdc}").scanSync({ cwd: folder, absolute: true, followSymlinks: true });
  return [...rules].sort();
}

/** The files of one folder, in the order that they load. Their names may be in any letter case. */
function filesIn(folder: string, wanted: string[]): string[] {
  const names = namesIn(folder);
  const spelled = (name: string): string | undefined =>
    names.includes(name) ? name : names.find((present) => present.toLowerCase() === name.toLowerCase());
  return wanted.flatMap((name) => {
    if (name === "AGENTS.md" && spelled("AGENTS.override.md")) return [];
    const [first = "", ...rest] = name.split("/");
    const found = spelled(first);
    if (!found) return [];
    const path = join(folder, found, ...rest);
    return name.endsWith("/") ? rulesIn(path) : [path];
  });
}

const AGENTS_FILES = ["AGENTS.md", "AGENTS.override.md"];

/** One project folder's files. */
export function folderCandidates(folder: string, { settings: { compat }, trusted, launch }: Config): Candidate[] {
  const sources = launch.settingSources ?? ["project", "local"];
  const shared = [
    ...AGENTS_FILES,
    "CHANTO.md",
    ".chanto/rules/",
    ...(compat.claude ? ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/"] : []),
    ...(trusted && compat.gemini ? ["GEMINI.md"] : []),
    ...(trusted && compat.cursor ? [".cursor/rules/"] : []),
    ...(trusted && compat.copilot ? [".github/copilot-instructions.md"] : []),
    ...(trusted && compat.aider ? ["CONVENTIONS.md"] : []),
  ];
  const wanted = [
    ...(sources.includes("project") ? shared : []),
    ...(sources.includes("local") && compat.claude ? ["CLAUDE.local.md"] : []),
  ];
  return filesIn(folder, wanted).map((path) => ({ path, owner: "project", base: folder }));
}

/** The files that apply from the start: the machine's, the user's, then each folder's down to the current one. */
export function startingCandidates(config: Config): Candidate[] {
  const { compat } = config.settings;
  const own = [
    ...filesIn(chantoHome(), [...AGENTS_FILES, "CHANTO.md", "rules/"]),
    ...(compat.claude ? filesIn(claudeHome(), ["CLAUDE.md", "rules/"]) : []),
    ...(compat.codex ? filesIn(codexHome(), AGENTS_FILES) : []),
    ...(compat.opencode ? filesIn(opencodeHome(), ["AGENTS.md"]) : []),
  ];
  const user = [
    join(managedFolder(), "CLAUDE.md"),
    ...(config.launch.settingSources?.includes("user") === false ? [] : own),
  ];
  // Above the repository, only the user's own folders count: anyone can write to /tmp.
  const folders = ancestors(config.cwd).filter(
    (folder) => isInside(config.root, folder) || isInside(homedir(), folder),
  );
  return [
    ...user.map((path): Candidate => ({ path, owner: "user", base: config.root })),
    ...folders.reverse().flatMap((folder) => folderCandidates(folder, config)),
  ];
}
