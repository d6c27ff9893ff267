import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commonGitFolder, type GitOptions, git } from "../../platform/git.ts";
import { chantoHome, isInside, relativePath } from "../../platform/paths.ts";
import { WINDOWS } from "../../platform/system.ts";
import { Failure } from "../../protocol/problem.ts";

/** Neither the user's nor the machine's git config may change what is stored. */
export const NO_USER_CONFIG = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

export const NEVER_STORED = ["node_modules/", "target/", ".venv/"];
/** Names that only Windows reserves are ordinary files elsewhere. */
const SETTINGS = [
  "-c",
  "core.logAllRefUpdates=false",
  "-c",
  `core.protectNTFS=${WINDOWS}`,
  "-c",
  "core.longpaths=true",
];
/** Bytes are stored as they are, whatever the project's own attributes say. */
const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";
/** A fixed author and date give the same files the same snapshot id. */
const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Chanto"],
    [`GIT_${role}_EMAIL`, "chanto@localhost"],
    [`GIT_${role}_DATE`, "@0 +0000"],
  ]),
);

/** How git speaks of a store that is damaged. */
const DAMAGE =
  /is corrupt|[0-9a-f]{38} is empty|bad (?:object|config|tree)|not a (?:git repository: .*[0-9a-f]{16}'|tree object|valid object)|reference broken|packed-refs:|unable to (?:read|unpack) (?:tree|\(?[0-9a-f]{40})/;

export function nulSeparated(items: string[]): string {
  return `${items.join("\0")}\0`;
}

/** Runs git on a private store in `folder`, with the project at `root` as its work tree. */
export class ShadowGit {
  readonly lock: string;
  /** This file exists from when git meets damage until the store is mended. */
  readonly damageMarker: string;

  constructor(
    readonly folder: string,
    readonly root: string,
  ) {
    this.lock = `${folder}.lock`;
    this.damageMarker = join(folder, "needs-mending");
  }

  exists(): boolean {
    return existsSync(join(this.folder, "info", "attributes"));
  }

  async create(signal: AbortSignal): Promise<void> {
    if (this.exists()) return;
    // A `git init` that was cut short leaves these, and every later one would refuse to run.
    for (const lock of ["HEAD.lock", "config.lock"]) rmSync(join(this.folder, lock), { force: true });
    mkdirSync(join(this.folder, "info"), { recursive: true, mode: 0o700 });
    await git(this.folder, ["init", "--quiet", "--bare", "--template=", "."], { env: NO_USER_CONFIG, signal });
    const own = [chantoHome(), this.folder].filter((path) => isInside(this.root, path));
    const excluded = own.map((path) => `/${relativePath(this.root, path).replace(/[[\]*?\\]/g, "\\$&")}/`);
    writeFileSync(join(this.folder, "info", "exclude"), [...excluded, ""].join("\n"));
    writeFileSync(join(this.folder, "info", "attributes"), ATTRIBUTES);
  }

  /** The file of ignore rules that the project's repository keeps to itself. */
  excludes(): string {
    return join(commonGitFolder(this.root) ?? this.folder, "info", "exclude");
  }

  run(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const env = { ...NO_USER_CONFIG, ...IDENTITY, GIT_DIR: this.folder, GIT_WORK_TREE: this.root };
    return git(this.root, ["-c", `core.excludesFile=${this.excludes()}`, ...SETTINGS, ...args], {
      ...options,
      env: { ...env, ...options.env },
    }).catch((error: unknown) => {
      if (error instanceof Failure && DAMAGE.test(error.problem.detail ?? "")) this.markDamaged();
      throw error;
    });
  }

  isDamaged(): boolean {
    return existsSync(this.damageMarker);
  }

  private markDamaged(): void {
    if (this.exists()) writeFileSync(this.damageMarker, "");
  }

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).toString().trim();
  }

  /** The output of a command that ends each item with a NUL. */
  async words(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).toString().split("\0").slice(0, -1);
  }

  /** The content of those objects that are stored. */
  async objects(ids: string[]): Promise<Map<string, Buffer>> {
    const found = new Map<string, Buffer>();
    if (ids.length === 0) return found;
    // A restore must not be refused for its size.
    const output = await this.run(["cat-file", "--batch", "--buffer"], {
      input: `${ids.join("\n")}\n`,
      maxBytes: Infinity,
    });
    for (let at = 0; at < output.length; ) {
      const lineEnd = output.indexOf("\n", at);
      const [id = "", , size] = output.toString("latin1", at, lineEnd).split(" ");
      at = lineEnd + 1;
      if (size === undefined) {
        if (existsSync(join(this.folder, "objects", id.slice(0, 2), id.slice(2)))) this.markDamaged();
        continue;
      }
      found.set(id, output.subarray(at, at + Number(size)));
      at += Number(size) + 1;
    }
    return found;
  }
}
