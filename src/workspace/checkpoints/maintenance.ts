import * as fs from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../platform/clock.ts";
import { tryLock } from "../../platform/lock.ts";
import { copiesFolder } from "./copies.ts";
import { ShadowGit } from "./shadow-git.ts";

const STORE_NAME = /^[0-9a-f]{16}$/;
const LEFTOVERS = "{objects/**/tmp_*,objects/pack/.tmp-*,refs/**/*.lock,packed-refs.lock}";

const isOlderThanADay = (path: string): boolean => Date.now() - fs.statSync(path).mtimeMs > DAY_MS;
/** Throws for a folder that cannot be read, so that a deleted session's files are never left behind unsaid. */
const storedIn = (folder: string): string[] => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);

/** Once a day, drops what only unwanted sessions hold, and tidies each store. */
export async function maintainDaily(
  history: string,
  wanted: (sessionId: string) => boolean,
  signal: AbortSignal,
): Promise<void> {
  if (!fs.existsSync(history)) return;
  const marker = join(history, "maintained");
  const first = !fs.existsSync(marker);
  if (!first && !isOlderThanADay(marker)) return;
  if (!first) {
    for (const git of await dropSessions(history, wanted, signal)) {
      for (const path of new Bun.Glob(LEFTOVERS).scanSync({ cwd: git.folder, absolute: true, dot: true })) {
        if (isOlderThanADay(path)) fs.rmSync(path, { force: true });
      }
      await git.run(["-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"], { signal });
    }
  }
  fs.writeFileSync(marker, "");
}

/** Drops the checkpoints of each session that is not wanted. Returns the stores that still hold some. */
export async function dropSessions(
  history: string,
  wanted: (sessionId: string) => boolean,
  signal: AbortSignal,
): Promise<ShadowGit[]> {
  for (const id of storedIn(copiesFolder(history))) {
    if (!wanted(id)) fs.rmSync(join(copiesFolder(history), id), { recursive: true, force: true });
  }
  const remaining: ShadowGit[] = [];
  for (const name of storedIn(history).filter((one) => STORE_NAME.test(one))) {
    const git = new ShadowGit(join(history, name), history);
    using lock = tryLock(git.lock);
    if (!lock) continue;
    const refs = git.exists()
      ? (await git.line(["for-each-ref", "--format=%(refname)", "refs/sessions"], { signal }))
          .split("\n")
          .filter(Boolean)
      : [];
    const unwanted = refs.filter((ref) => !wanted(ref.split("/")[2] ?? ""));
    if (unwanted.length === refs.length) {
      fs.rmSync(git.folder, { recursive: true, force: true });
      continue;
    }
    await git.run(["update-ref", "--stdin"], { input: unwanted.map((ref) => `delete ${ref}\n`).join(""), signal });
    remaining.push(git);
  }
  return remaining;
}
