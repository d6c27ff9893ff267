import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inflateSync } from "node:zlib";
import { statOf, textIn } from "../../platform/disk.ts";
import type { ShadowGit } from "./shadow-git.ts";

const LOOSE_REF = /^[0-9a-f]{40}\n$/;
const PACKED_REF = /^[0-9a-f]{40} refs\/\S+$/;

/**
 * Moves what is unreadable in a store to its `damaged` folder, and keeps the rest. Git never rewrites an object that
 * has a file, so until then every snapshot of the same content would be damaged too.
 */
export async function mend(git: ShadowGit, signal: AbortSignal): Promise<void> {
  const path = (name: string): string => join(git.folder, name);
  const names = (pattern: string): string[] => [...new Bun.Glob(pattern).scanSync({ cwd: git.folder })];
  function setAside(name: string): void {
    if (!statOf(path(name))) return;
    const kept = join(git.folder, "damaged", name);
    mkdirSync(dirname(kept), { recursive: true });
    renameSync(path(name), kept);
  }

  const packedRefs = textIn(path("packed-refs")).split("\n");
  setAside("packed-refs");
  writeFileSync(path("packed-refs"), packedRefs.map((line) => (PACKED_REF.test(line) ? `${line}\n` : "")).join(""));
  for (const name of names("refs/**")) if (!LOOSE_REF.test(textIn(path(name)))) setAside(name);
  for (const name of names("objects/??/*")) if (!inflates(path(name))) setAside(name);
  for (const name of ["HEAD", "config", "index", "ledger.json", "info/attributes"]) rmSync(path(name), { force: true });
  await git.create(signal);

  for (const index of names("objects/pack/*.idx")) {
    await git.run(["verify-pack", path(index)], { signal }).catch(() => {
      signal.throwIfAborted();
      for (const name of [index, index.replace(/idx$/, "pack")]) setAside(name);
    });
  }
  const refs = await git.line(["for-each-ref", "--format=%(objectname) %(refname)"], { signal });
  const pairs = refs.split("\n").flatMap((line) => (line ? [line.split(" ") as [string, string]] : []));
  const stored = await git.objects(pairs.map(([id]) => id));
  const dangling = pairs.flatMap(([id, ref]) => (stored.has(id) ? [] : [`delete ${ref}\n`]));
  await git.run(["update-ref", "--stdin"], { input: dangling.join(""), signal });
  rmSync(git.damageMarker, { force: true });
}

function inflates(file: string): boolean {
  try {
    return inflateSync(readFileSync(file)).length > 0;
  } catch {
    return false;
  }
}
