import { Database } from "bun:sqlite";
import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { loginsPath } from "../../models/logins.ts";
import { targetStatOf } from "../../platform/disk.ts";
import { ancestors, chantoHome } from "../../platform/paths.ts";
import { WINDOWS } from "../../platform/system.ts";
import { plural } from "../../platform/text.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { wasEmptied } from "../../store/damage.ts";
import { checkSoundness, isDamage, refuseNewer, schemaVersion } from "../../store/database.ts";
import { databasePath } from "../../store/store.ts";
import { error, type Finding, ok, warning } from "./finding.ts";

const MB = 1e6;
const LOW_SPACE_BYTES = 200 * MB;
/** Reading every page of a larger file would hold up the screen. */
const MOST_CHECKED_BYTES = 200 * MB;

export function checkHome({ session }: CommandContext): Finding[] {
  const home = chantoHome();
  const nearest = ancestors(home).find((folder) => existsSync(folder)) ?? home;
  if (!isWritableFolder(nearest)) {
    if (session.runtime.config.launch.ephemeral) return [ok(`${home} is read-only, and this session saves nothing`)];
    const fix = "Set CHANTO_HOME to a folder that you can write to, or run with --no-session-persistence.";
    return [error({ message: `Cannot write to ${home}.`, fix })];
  }
  const findings = [ok(home)];
  const { bavail, bsize } = statfsSync(nearest);
  if (bavail * bsize < LOW_SPACE_BYTES)
    findings.push(
      warning({ message: `Its disk has ${megabytes(bavail * bsize)} free.`, fix: "Free some disk space." }),
    );
  // Windows has no such mode bits.
  if (!WINDOWS && (targetStatOf(loginsPath())?.mode ?? 0) & 0o077)
    findings.push(
      warning({ message: "Other users have access to your saved keys.", fix: `Run chmod 600 ${loginsPath()}` }),
    );
  return findings;
}

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return targetStatOf(path)?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

/** Opens the file read-only: the store's own connection would migrate or salvage it. */
export function checkDatabase(): Finding[] {
  const path = databasePath();
  if (wasEmptied(path))
    return [
      error({
        message: `${path} is damaged: it is empty.`,
        fix: "Restore it from a backup, or carry on without its sessions.",
      }),
    ];
  const size = targetStatOf(path)?.size;
  if (!size) return [ok("no session is saved yet")];
  try {
    using db = new Database(path, { readonly: true });
    const version = schemaVersion(db);
    refuseNewer(db, version);
    if (version === 0) return [ok("no session is saved yet")];
    const checked = size <= MOST_CHECKED_BYTES;
    if (checked) checkSoundness(db);
    const sessions = Number(db.query("SELECT count(*) FROM sessions").values()[0]?.[0]);
    return [
      ok(`${plural(sessions, "session")} in ${megabytes(size)}${checked ? "" : ", too large to check for damage"}`),
    ];
  } catch (cause) {
    if (isDamage(cause)) return [damaged(path)];
    const { message, fix } = toProblem(cause);
    return [
      error(fix ? { message, fix } : { message: `Cannot read ${path}: ${message}`, fix: "Check its owner and mode." }),
    ];
  }
}

function damaged(path: string): Finding {
  const fix =
    "Restore it from a backup, or carry on: a session that meets the damage rescues what it can, and keeps the file.";
  return error({ message: `${path} is damaged.`, fix });
}

function megabytes(bytes: number): string {
  return `${(bytes / MB).toFixed(1)} MB`;
}
