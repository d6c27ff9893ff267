import { cpSync, type DisposableTempDir, mkdirSync, mkdtempDisposableSync, readdirSync, rmSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { git } from "../../platform/git.ts";
import { readLimited } from "../../platform/input.ts";
import { runProcess } from "../../platform/process.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { Fields } from "../fields.ts";
import { pluginsHome, within } from "./plugin.ts";

const MAX_PACKAGE_BYTES = 200_000_000;
const MAX_UNPACKED_BYTES = 500_000_000;
const MAX_PLUGIN_FILES = 50_000;

/** A folder beside the installed plugins, so that what is made in it can be moved among them in one step. */
export function staging(): DisposableTempDir {
  mkdirSync(pluginsHome(), { recursive: true, mode: 0o700 });
  return mkdtempDisposableSync(join(pluginsHome(), ".staging-"));
}

/** Downloads a source in Claude Code's form into the empty folder `into`. Resolves to the folder that it means. */
export async function fetchSource(source: JsonObject, into: string, signal: AbortSignal): Promise<string> {
  const fields = new Fields(source);
  const kind = fields.oneOf("source", ["github", "git", "url", "git-subdir", "npm"]);
  if (kind === "npm") return unpack(fields, into, signal);
  const address = fields.required(kind === "github" ? "repo" : "url");
  const url = isShorthand(address) ? `https://github.com/${address}.git` : address;
  const revision = fields.text("sha") ?? fields.text("ref") ?? "HEAD";
  // No transport that runs a command, and no prompt that nobody could see.
  const env = { GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file", GIT_TERMINAL_PROMPT: "0" };
  try {
    await git(into, ["init", "--quiet"], { signal });
    await git(into, ["fetch", "--quiet", "--depth=1", "--", url, revision], { signal, env });
    await git(into, ["checkout", "--quiet", "FETCH_HEAD"], { signal, env });
  } catch (error) {
    const { message, detail } = toProblem(error);
    const reason = /^fatal: (.*)/m.exec(detail ?? "")?.[1] ?? message;
    throw new Failure(`Could not fetch ${withoutPassword(url)}: ${reason}`);
  }
  rmSync(join(into, ".git"), { recursive: true });
  return within(into, kind === "git-subdir" ? fields.required("path") : ".");
}

/** `owner/repo`. */
export function isShorthand(address: string): boolean {
  return /^\w[\w-]*\/[\w.-]+$/.test(address);
}

export function withoutPassword(url: string): string {
  return url.replace(/(?<=^https?:\/\/)[^/]*@/, "");
}

async function unpack(fields: Fields, into: string, signal: AbortSignal): Promise<string> {
  const wanted = `${fields.required("package")}@${fields.text("version") ?? "latest"}`;
  // npm would also take a git address or a folder, and run the scripts in it.
  if (!/^(@[\w.-]+\/)?\w[\w.-]*@[\w^~<>=*][\w.^~<>=*+| -]*$/.test(wanted))
    throw new Failure(`${wanted} is not a package's name and version.`);
  if (!Bun.which("npm", { PATH: process.env.PATH })) throw new Failure(`Fetching ${wanted} needs npm on the PATH.`);
  const registry = fields.text("registry");
  const { exitCode, stderr } = await runProcess(
    ["npm", "pack", "--ignore-scripts", ...(registry ? [`--registry=${registry}`] : []), wanted],
    { cwd: into, signal },
  );
  const [archive] = readdirSync(into);
  if (exitCode !== 0 || !archive) throw new Failure(`npm could not fetch ${wanted}: ${stderr.trim().split("\n")[0]}`);
  await untar(readLimited(join(into, archive), MAX_PACKAGE_BYTES), into, wanted);
  return within(into, "package");
}

/** Counts what a gzipped archive holds before any of it reaches the disk. */
export async function untar(packed: Buffer, into: string, name: string): Promise<void> {
  const { createGunzip } = await import("node:zlib");
  let size = 0;
  for await (const chunk of createGunzip({ chunkSize: 1 << 20 }).end(packed)) {
    size += chunk.length;
    if (size > MAX_UNPACKED_BYTES) throw new Failure(`${name} unpacks to over ${MAX_UNPACKED_BYTES / 1e6} MB.`);
  }
  await new Bun.Archive(packed).extract(into);
}

/** A link could lead anywhere on this machine, so a plugin that holds one is refused. */
export function copyPlugin(from: string, to: string): void {
  const isGit = (path: string): boolean => basename(path) === ".git";
  let count = 0;
  const inspect = (folder: string): void => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (isGit(path)) continue;
      if (++count > MAX_PLUGIN_FILES) throw new Failure(`it holds over ${MAX_PLUGIN_FILES} files`);
      if (entry.isDirectory()) inspect(path);
      else if (!entry.isFile()) throw new Failure(`${relative(from, path)} is a symbolic link or a special file`);
    }
  };
  inspect(from);
  cpSync(from, to, { recursive: true, filter: (path) => !isGit(path) });
}
