import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import * as os from "node:os";
import { dirname, join, resolve } from "node:path";

/** Contents by relative path. A text that starts with `#!` is made executable; a path that ends in `/` is a folder. */
export type Files = Record<string, string | Uint8Array>;
export type Environment = Record<string, string | undefined>;

// Read once: an in-process session points the process's own environment at its scratch folders.
const TEMP = realpathSync(os.tmpdir());
const { PATH } = process.env;

export interface ScratchOptions {
  /** The project's files. */
  files?: Files;
  /** The home folder's files. */
  homeFiles?: Files;
  /** Makes the project a repository with its files committed. */
  git?: boolean;
  /** Added to the clean environment. `undefined` removes a variable. */
  env?: Environment;
}

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(folder, name);
    mkdirSync(name.endsWith("/") ? path : dirname(path), { recursive: true });
    if (name.endsWith("/")) continue;
    writeFileSync(path, content, { mode: typeof content === "string" && content.startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** A home, a project and a temp folder side by side, and an environment that knows only these. */
export class Scratch {
  readonly root: string = mkdtempSync(join(TEMP, "chanto-test-"));
  readonly home: string = join(this.root, "home");
  readonly chantoHome: string = join(this.home, ".chanto");
  readonly project: string = join(this.root, "project");
  /** First on the PATH, for stand-in programs. */
  readonly bin: string = join(this.root, "bin");
  readonly env: Environment;

  constructor({ files = {}, homeFiles = {}, git, env }: ScratchOptions = {}) {
    writeFiles(this.root, { "home/": "", "project/": "", "tmp/": "", "bin/": "" });
    this.env = {
      HOME: this.home,
      PATH: `${this.bin}:${PATH}`,
      TMPDIR: join(this.root, "tmp"),
      // Shared, so that embedded programs and libraries are unpacked only once.
      BUN_TMPDIR: TEMP,
      // Chanto must not find a model server that the test did not start.
      CHANTO_LOCAL_SERVERS: "",
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_AUTHOR_NAME: "Test",
      GIT_AUTHOR_EMAIL: "test@example.com",
      GIT_COMMITTER_NAME: "Test",
      GIT_COMMITTER_EMAIL: "test@example.com",
      ...env,
    };
    writeFiles(this.home, homeFiles);
    this.write(files);
    if (!git) return;
    this.git("init", "--initial-branch=main");
    this.git("add", "--all");
    this.git(
      "-c",
      "gc.auto=0",
      "-c",
      "maintenance.auto=false",
      "commit",
      "--quiet",
      "--allow-empty",
      "--message=Start",
    );
  }

  /** The absolute path of a file in the project. */
  path(name: string): string {
    return resolve(this.project, name);
  }

  write(files: Files): void {
    writeFiles(this.project, files);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  exists(name: string): boolean {
    return existsSync(this.path(name));
  }

  /** Runs git in the project and returns its output. Throws if it fails. */
  git(...args: string[]): string {
    const { success, stdout, stderr } = Bun.spawnSync(["git", ...args], { cwd: this.project, env: this.env });
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.toString().trimEnd();
  }

  /** Makes `env` this process's own environment, for code that runs in the test, until the result is disposed. */
  enter(): Disposable {
    const before = { ...process.env };
    replaceEnvironment({ CI: before.CI, ...this.env });
    if (os.homedir() !== this.env.HOME) {
      replaceEnvironment(before);
      throw new Error("This would use the real home folder. Only under `bun test` does the home folder follow HOME.");
    }
    return { [Symbol.dispose]: () => replaceEnvironment(before) };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function replaceEnvironment(env: Environment): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}
