import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { decodeAny } from "./encoding.ts";
import { readLimited } from "./input.ts";
import { WINDOWS } from "./system.ts";

/** Looks at the disk, where a path that cannot be reached is as good as absent. */
export function orNothing<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function statOf(path: string): Stats | undefined {
  return orNothing(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Follows links, which `statOf` does not. */
export function targetStatOf(path: string): Stats | undefined {
  return orNothing(() => statSync(path, { throwIfNoEntry: false }));
}

/** An existing file's one true path. On Windows, only the system's own call spells out short names and letter case. */
export function canonicalPath(path: string): string {
  return WINDOWS ? realpathSync.native(path) : realpathSync(path);
}

export function realPathOf(path: string): string | undefined {
  return statOf(path) && orNothing(() => canonicalPath(path));
}

export function namesIn(folder: string): string[] {
  return (statOf(folder) && orNothing(() => readdirSync(folder))) ?? [];
}

/** Empty for a file that is absent, or too large to hold. */
export function textIn(file: string): string {
  const bytes = targetStatOf(file)?.isFile() && orNothing(() => readLimited(file));
  return bytes ? decodeAny(bytes) : "";
}
