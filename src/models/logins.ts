import { existsSync } from "node:fs";
import { join } from "node:path";
import { MAX_SETTINGS_BYTES, readText, reasonOf } from "../platform/input.ts";
import { chantoHome, withTilde } from "../platform/paths.ts";
import { isObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";

/** A saved key, and the one origin that it may be sent to. */
export interface Login {
  key: string;
  origin: string;
}

/** By `provider` or `provider@account`. */
export type Logins = Record<string, Login>;

export function loginsPath(): string {
  return join(chantoHome(), "auth.json");
}

export function readLogins(): Logins {
  const path = loginsPath();
  if (!existsSync(path)) return {};
  try {
    const logins: unknown = JSON.parse(readText(path, MAX_SETTINGS_BYTES).trim() || "{}");
    if (isObject(logins) && Object.values(logins).every(isLogin)) return logins as Logins;
    throw new Error("each entry needs a key and an origin");
  } catch (error) {
    // A parser's message may quote the file, and so a key.
    const cause = error instanceof SyntaxError ? "it is not JSON" : reasonOf(error);
    throw new Failure(`Cannot read ${withTilde(path)}: ${cause}.`, {
      fix: "Repair it, or delete it and log in again.",
    });
  }
}

function isLogin(value: unknown): boolean {
  return isObject(value) && typeof value.key === "string" && typeof value.origin === "string";
}

/** Saves a login, or removes it when none is given. */
export async function writeLogin(name: string, login: Login | undefined, signal: AbortSignal): Promise<void> {
  const [{ replaceFile }, { waitForLock }] = await Promise.all([
    import("../config/write.ts"),
    import("../platform/lock.ts"),
  ]);
  using _lock = await waitForLock(`${loginsPath()}.lock`, signal);
  replaceFile(loginsPath(), `${JSON.stringify({ ...readLogins(), [name]: login }, null, 2)}\n`);
}
