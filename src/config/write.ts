import { chmodSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { encode, type TextFile } from "../platform/encoding.ts";
import { readTextFile, reasonOf } from "../platform/input.ts";
import { Failure } from "../protocol/problem.ts";
import { type OwnScope, settingsFile } from "./files.ts";
import { editToml } from "./toml-edit.ts";

const PRIVATE_FILE = 0o600;

/**
 * Sets one key in a scope's `config.toml`, or removes it if `value` is undefined, and leaves every other byte alone.
 * `keyPath` is dotted; give a list where a key holds a dot. Returns the file's path.
 */
export function saveSetting(
  scope: OwnScope,
  keyPath: string | readonly string[],
  value: unknown,
  root = process.cwd(),
): string {
  const path = settingsFile(scope, root);
  const keys = typeof keyPath === "string" ? keyPath.split(".") : keyPath;
  try {
    rewriteFile(path, (text) => editToml(text, keys, value), scope === "project" ? 0o666 : PRIVATE_FILE);
  } catch (error) {
    throw new Failure(`Could not save ${keys.join(".")} in ${path}: ${reasonOf(error)}`);
  }
  return path;
}

/** Changes a file that a person wrote, and keeps its encoding. One that is absent counts as empty. */
export function rewriteFile(path: string, change: (text: string) => string, newMode?: number): void {
  const { text, encoding }: TextFile = existsSync(path) ? readTextFile(path) : { text: "", encoding: "utf-8" };
  replaceFile(path, encode({ text: change(text), encoding }), newMode);
}

/** A reader sees the old text or the new, never part of one. A link and the file's mode are kept. */
export function replaceFile(path: string, text: string | Uint8Array, newMode = PRIVATE_FILE): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const temporary = `${target}.${crypto.randomUUID()}.tmp`;
  mkdirSync(dirname(target), { recursive: true, mode: newMode === PRIVATE_FILE ? 0o700 : 0o777 });
  const mode = exists ? statSync(target).mode : newMode;
  try {
    writeFileSync(temporary, text, { mode, flag: "wx", flush: true });
    // The umask is for new files.
    if (exists && statSync(temporary).mode !== mode) chmodSync(temporary, mode);
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}
