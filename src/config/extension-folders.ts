import { homedir } from "node:os";
import { join } from "node:path";
import { namesIn, realPathOf, statOf, targetStatOf } from "../platform/disk.ts";
import { claudeHome, codexHome } from "../platform/homes.ts";
import { ancestors, chantoHome, isInside } from "../platform/paths.ts";
import type { Config, Layer } from "./config.ts";

export type ExtensionKind = "skills" | "commands" | "agents" | "output-styles";

export interface ExtensionFolder {
  path: string;
  scope: "user" | "project";
  /** Whose folder it is, and so whose record of trust covers it. */
  agent: Layer["agent"];
}

export type Place = Pick<Config, "cwd" | "root" | "launch" | "settings">;

const MAX_DEPTH = 6;

/** The folders that hold one kind of extension: the nearest first, the user's last. */
export function extensionFolders(kind: ExtensionKind, { cwd, root, launch, settings }: Place): ExtensionFolder[] {
  if (launch.bare || launch.safeMode || launch.restricted) return [];
  const under = (scope: ExtensionFolder["scope"], base: string, homes: string[]): ExtensionFolder[] => {
    const [chanto = "", claude = "", codex = ""] = homes;
    const folders: [Layer["agent"], string | false][] = [
      ["chanto", join(chanto, kind)],
      ["claude", settings.compat.claude && join(claude, kind)],
      ["chanto", kind === "skills" && join(base, ".agents", kind)],
      ["codex", settings.compat.codex && kind === "skills" && join(codex, kind)],
      ["codex", settings.compat.codex && kind === "commands" && scope === "user" && join(codex, "prompts")],
    ];
    return folders.flatMap(([agent, path]) => (path && statOf(path) ? [{ path, scope, agent }] : []));
  };
  const user = under("user", homedir(), [chantoHome(), claudeHome(), codexHome()]);
  const project = ancestors(cwd)
    .filter((folder) => isInside(root, folder))
    .flatMap((folder) =>
      under(
        "project",
        folder,
        [".chanto", ".claude", ".codex"].map((name) => join(folder, name)),
      ),
    )
    // Started in the home folder, the project's folders are the user's.
    .filter(({ path }) => !user.some((own) => realPathOf(own.path) === realPathOf(path)));
  return [...project, ...user].filter(({ scope }) => launch.settingSources?.includes(scope) ?? true);
}

/** The Markdown files that define something in a folder of this kind, in a fixed order. */
export function extensionFiles(kind: ExtensionKind, folder: string): string[] {
  if (kind !== "skills") return markdownUnder(folder, new Set());
  return visibleNames(folder).flatMap((name) => skillFile(join(folder, name)) ?? []);
}

export function skillFile(folder: string): string | undefined {
  const usual = join(folder, "SKILL.md");
  if (statOf(usual)) return usual;
  const name = namesIn(folder).find((one) => one.toLowerCase() === "skill.md");
  return name && join(folder, name);
}

function visibleNames(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => !name.startsWith("."))
    .sort();
}

/** Links are followed, so each folder is entered once. */
function markdownUnder(path: string, entered: Set<string>, depth = 0): string[] {
  if (!targetStatOf(path)?.isDirectory()) return /\.md$/i.test(path) ? [path] : [];
  const real = realPathOf(path);
  if (!real || entered.has(real) || depth > MAX_DEPTH) return [];
  entered.add(real);
  return visibleNames(path).flatMap((name) => markdownUnder(join(path, name), entered, depth + 1));
}
