import { basename, join, resolve } from "node:path";
import type { ExtensionKind } from "../../config/extension-folders.ts";
import { mergeValues } from "../../config/merge.ts";
import { readTable } from "../../config/read.ts";
import { realPathOf, statOf, targetStatOf } from "../../platform/disk.ts";
import { chantoHome, isInside } from "../../platform/paths.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { Fields } from "../fields.ts";

export interface Plugin {
  name: string;
  /** `name@marketplace`. One from `--plugin-dir` is `name@inline`. */
  id: string;
  version?: string;
  description: string;
  /** `CLAUDE_PLUGIN_ROOT`. */
  root: string;
  /** `CLAUDE_PLUGIN_DATA`, which outlives updates. Whoever runs the plugin's programs creates it. */
  data: string;
  paths: Record<ExtensionKind, string[]>;
  /** By event, in Claude Code's form, not yet checked or expanded. */
  hooks: JsonObject;
  /** By name, as in `.mcp.json`, not yet checked or expanded. */
  mcpServers: JsonObject;
}

const MANIFEST = join(".claude-plugin", "plugin.json");
const PARTS = [MANIFEST, "commands", "skills", "agents", "output-styles", "hooks", ".mcp.json", "SKILL.md"];

export function pluginsHome(): string {
  return join(chantoHome(), "plugins");
}

export function isPlugin(folder: string): boolean {
  return PARTS.some((part) => statOf(join(folder, part)));
}

/** Such a name is safe as a folder's name, and can be typed in a command. */
export function checkedName(name: unknown): string {
  if (typeof name === "string" && /^\w[\w.-]*$/.test(name)) return name;
  throw new Failure(`${JSON.stringify(name ?? "")} is not a valid name: use letters, digits, ".", "_" and "-"`);
}

/** `entry` is what the marketplace says of it, which stands in for what the manifest leaves out. */
export function readPlugin(folder: string, id?: string, entry: JsonObject = {}): Plugin {
  const root = realPathOf(folder);
  if (!root || !targetStatOf(root)?.isDirectory()) throw new Failure("there is no such folder");
  const manifest = new Fields({ ...entry, ...readTable(join(root, MANIFEST)) });
  const name = checkedName(manifest.text("name") ?? id?.split("@")[0] ?? basename(root));
  const given = (key: string): unknown[] => [manifest.raw(key) ?? []].flat();
  const present = (path: string): string[] => (statOf(join(root, path)) ? [path] : []);
  const paths = (all: unknown[]): string[] => [...new Set(all.map((path) => within(root, path)))];
  const replacing = (key: string): string[] => paths(manifest.raw(key) ? given(key) : present(key));
  const tables = (key: string, usual: string): JsonObject[] => {
    const all = [...present(usual), ...given(key)];
    const files = paths(all.filter((one) => !isObject(one))).map((path) => readTable(path) ?? {});
    return [...files, ...all.filter(isObject)].map((table) => new Fields(table).table(key) ?? table);
  };
  // Several of a marketplace's plugins may share one folder, and each list its own skills.
  const skills = [...(entry.skills ? [] : present("skills")), ...given("skills")];
  const fullId = id ?? `${name}@inline`;
  return {
    name,
    id: fullId,
    version: manifest.text("version"),
    description: manifest.text("description") ?? "",
    root,
    data: join(pluginsHome(), "data", fullId.replace(/[^\w-]/g, "-")),
    paths: {
      skills: skills.length === 0 && present("SKILL.md").length > 0 ? [root] : paths(skills),
      commands: replacing("commands"),
      agents: replacing("agents"),
      "output-styles": replacing("output-styles"),
    },
    hooks: tables("hooks", "hooks/hooks.json").reduce((all, one) => mergeValues(all, one, "hooks."), {}),
    mcpServers: Object.assign({}, ...tables("mcpServers", ".mcp.json")),
  };
}

/** The real path of something that a manifest names, which may not lead out of its folder. */
export function within(root: string, path: unknown): string {
  if (typeof path !== "string") throw new Failure(`${JSON.stringify(path)} is not a path`);
  const real = realPathOf(resolve(root, path));
  if (!real) throw new Failure(`it names ${path}, which does not exist`);
  if (!isInside(root, real)) throw new Failure(`it names ${path}, which is outside its folder`);
  return real;
}

export function pluginVariables({ root, data }: Plugin): Record<string, string> {
  return { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data };
}
