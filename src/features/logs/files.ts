import { existsSync, mkdirSync, openSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../platform/clock.ts";
import { chantoHome } from "../../platform/paths.ts";

const KEPT_DAYS = 14;

export function logFolder(): string {
  return join(chantoHome(), "logs");
}

/** Days are UTC, like the times inside. */
export function logFile(time: number): string {
  return join(logFolder(), `chanto-${new Date(time).toISOString().slice(0, 10)}.log`);
}

/** Oldest first. */
export function logFiles(): string[] {
  const names = existsSync(logFolder()) ? readdirSync(logFolder()) : [];
  return names
    .filter((name) => /^chanto-[\d-]{10}\.log$/.test(name))
    .sort()
    .map((name) => join(logFolder(), name));
}

/** The lines in a file's last `bytes`. The first may be cut short. */
export async function tailOf(path: string, bytes: number): Promise<string[]> {
  const file = Bun.file(path);
  return (await file.slice(Math.max(0, file.size - bytes)).text()).trimEnd().split("\n");
}

/** Opens a day's file for appending. Whoever starts a new day clears out the old ones. */
export function openLog(time: number): number {
  const path = logFile(time);
  if (!existsSync(path)) {
    mkdirSync(logFolder(), { recursive: true, mode: 0o700 });
    const oldestKept = logFile(time - KEPT_DAYS * DAY_MS);
    for (const old of logFiles()) if (old < oldestKept) rmSync(old, { force: true });
  }
  return openSync(path, "a", 0o600);
}
