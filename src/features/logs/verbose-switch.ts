import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS, systemClock } from "../../platform/clock.ts";
import { textIn } from "../../platform/disk.ts";
import { logFolder } from "./files.ts";

/** A file, so that every session and background run follows it. */
function switchFile(): string {
  return join(logFolder(), "verbose-until");
}

/** When verbose logging ends, if it is on. A time that is over a day away was not written by this clock. */
export function verboseUntil(): number | undefined {
  const until = Date.parse(textIn(switchFile()).trim());
  const left = until - systemClock.now();
  return left > 0 && left <= DAY_MS ? until : undefined;
}

export function startVerbose(): void {
  mkdirSync(logFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(switchFile(), new Date(systemClock.now() + DAY_MS).toISOString(), { mode: 0o600 });
}

export function stopVerbose(): void {
  rmSync(switchFile(), { force: true });
}
