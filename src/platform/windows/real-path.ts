import { readlinkSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { realPathOf, statOf } from "../disk.ts";
import { isRemote, toNative, withPlainNames } from "./paths.ts";

const MAX_LINKS = 40;

/**
 * Where Windows would end up for a path, whether or not the file exists: through links and junctions, with short
 * names (`PROGRA~1`) spelled out and letters in their stored case. It touches no other machine than `known` is on.
 */
export function realWindowsPath(path: string, known: string, links = 0): string {
  const plain = withPlainNames(resolve(toNative(path, "\\tmp")));
  if (isRemote(plain, known) || links > MAX_LINKS) return plain;
  let reached = parse(plain).root;
  const names = plain.slice(reached.length).split("\\");
  // One name at a time, so that a link to another machine is seen before it is followed.
  for (const [index, name] of names.entries()) {
    reached = join(reached, name);
    const stat = statOf(reached);
    if (!stat) break;
    if (stat.isSymbolicLink()) {
      const target = resolve(dirname(reached), readlinkSync(reached), ...names.slice(index + 1));
      return realWindowsPath(target, known, links + 1);
    }
  }
  return asStored(plain);
}

function asStored(path: string): string {
  return realPathOf(path) ?? (dirname(path) === path ? path : join(asStored(dirname(path)), basename(path)));
}
