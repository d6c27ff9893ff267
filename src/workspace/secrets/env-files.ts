import { readdirSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { targetStatOf } from "../../platform/disk.ts";
import { decode } from "../../platform/encoding.ts";
import { resolvePath } from "../../platform/paths.ts";
import type { Redactor } from "./redactor.ts";
import { secretsIn } from "./values.ts";

const ENV_FILE = /^\.(?:env(?:rc|[._-].*)?|dev\.vars(?:\..*)?)$/i;
const EXAMPLE = /example|sample|template|\.dist$|\.defaults$/i;
/** The end of a path to such a file. The search for its start is bounded. */
const MENTION = /\/\.(?:env|dev\.vars)[\w.-]{0,40}/g;
const BEFORE_PATH = /[\s"'`=:;,(<>|&]/;

const CLOCK_TICK_MS = 10;
const MAX_PATH = 300;
const MAX_FILE_BYTES = 256 * 1024;
const MAX_FILES = 100;
const MAX_MENTIONS = 50;
const SCAN = { depth: 2, folders: 100, skip: /^(?:\.|node_modules$|target$|vendor$|dist$|build$|venv$)/ };

function isEnvFile(name: string): boolean {
  return ENV_FILE.test(name) && !EXAMPLE.test(name);
}

/** Teaches a redactor the values in `.env` files, and keeps up as they appear and change. */
export class EnvFiles {
  /** The version of each that was read last. */
  private readonly files = new Map<string, string>();
  private readonly folders = new Map<string, string>();

  constructor(private readonly redactor: Redactor) {}

  /** Looks for new files in these folders, and at the known ones again. */
  refresh(folders: string[]): void {
    for (const folder of new Set(folders)) {
      const version = versionOf(targetStatOf(folder));
      if (!version || this.folders.get(folder) !== version) this.list(folder);
      this.folders.set(folder, version);
    }
    for (const file of this.files.keys()) this.read(file);
  }

  /** Finds the files of a project's packages, a few levels down. */
  scan(root: string): void {
    const queue = [{ folder: root, depth: 0 }];
    for (const { folder, depth } of queue)
      for (const name of this.list(folder))
        if (depth < SCAN.depth && queue.length < SCAN.folders && !SCAN.skip.test(name))
          queue.push({ folder: join(folder, name), depth: depth + 1 });
  }

  /** Reads the files that a command or its output names, wherever they lie. */
  notice(text: string, base: string): void {
    const named = new Set<string>();
    for (const { 0: ending, index } of text.matchAll(MENTION)) {
      if (!isEnvFile(ending.slice(1))) continue;
      const before = text.slice(Math.max(0, index - MAX_PATH), index);
      named.add(resolvePath(base, (before.split(BEFORE_PATH).at(-1) ?? "") + ending));
      if (named.size >= MAX_MENTIONS) break;
    }
    for (const file of named) this.read(file);
  }

  /** Reads a folder's files, and returns its subfolders. */
  private list(folder: string): string[] {
    try {
      const entries = readdirSync(folder, { withFileTypes: true });
      for (const { name } of entries) if (isEnvFile(name)) this.read(join(folder, name));
      return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
    } catch {
      return [];
    }
  }

  private read(file: string): void {
    const stat = targetStatOf(file);
    if (!stat?.isFile() || stat.size > MAX_FILE_BYTES) return;
    const version = versionOf(stat);
    if (version && this.files.get(file) === version) return;
    if (this.files.size < MAX_FILES || this.files.has(file)) this.files.set(file, version);
    for (const [name, value = ""] of Object.entries(variablesIn(file)))
      for (const secret of secretsIn(name, value, true)) this.redactor.learn(name, secret);
  }
}

function variablesIn(file: string): Record<string, string | undefined> {
  try {
    const text = decode(readFileSync(file))?.text ?? "";
    return (require("node:util") as typeof import("node:util")).parseEnv(text);
  } catch {
    return {};
  }
}

/** "" while a second change could still get the same time stamp. */
function versionOf(stat: Stats | undefined): string {
  return stat && Date.now() - stat.ctimeMs > CLOCK_TICK_MS ? `${stat.ino}:${stat.ctimeMs}:${stat.size}` : "";
}
