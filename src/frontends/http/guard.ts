import { hostname } from "node:os";
import { resolve } from "node:path";

import { realPathOf } from "../../platform/disk.ts";
import { MAX_SETTINGS_BYTES, readText, reasonOf } from "../../platform/input.ts";
import { Failure } from "../../protocol/problem.ts";
import { Refusal } from "./route.ts";

/** What a URL makes of an IPv4 or IPv6 address. No DNS record can stand behind one. */
const ADDRESS = /^(?:\d+(?:\.\d+){3}|\[.*\])$/;

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(host);
}

/** The token that the user chose, if any. It leaves the environment, so that no child process inherits it. */
export function takeToken(): string | undefined {
  const { CHANTO_SERVER_TOKEN: given, CHANTO_SERVER_TOKEN_FILE: file } = process.env;
  delete process.env.CHANTO_SERVER_TOKEN;

  if (!given && !file) return undefined;
  // The sandbox and the file tools hide it by this name, from other folders too.
  if (file) process.env.CHANTO_SERVER_TOKEN_FILE = realPathOf(file) ?? resolve(file);
  const token = (given || tokenIn(file ?? "")).trim();
  if (!/^[!-~]+$/.test(token))
    throw new Failure(`${given ? "CHANTO_SERVER_TOKEN" : file} does not hold a token.`, {
      fix: "Use one word of ASCII characters, or give none and let Chanto make one.",
    });
  return token;
}

function tokenIn(file: string): string {
  try {
    return readText(file, MAX_SETTINGS_BYTES, { pipes: true });
  } catch (error) {
    throw new Failure(`Cannot read CHANTO_SERVER_TOKEN_FILE: ${reasonOf(error)}`);
  }
}

export function bearerOf({ headers }: Request): string {
  return /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
}

/** Keeps out pages of other sites, also one whose name has been pointed at this machine. */
export function addressGuard(host: string, allowed: readonly string[]): (request: Request) => void {
  const names = ["localhost", host, ...allowed, ...(isLoopback(host) ? [] : [hostname().toLowerCase()])];
  return ({ headers }) => {
    const target = URL.parse(`http://${headers.get("host") ?? ""}`);
    if (!target || !(ADDRESS.test(target.hostname) || names.includes(target.hostname)))
      throw new Refusal(403, "The server does not answer to the name in the Host header.", {
        fix: "Use its address, or start it with --allow-host <name>.",
      });
    const origin = headers.get("origin");
    const page = URL.parse(origin ?? "");
    if (origin !== null && !(page && (page.host === target.host || allowed.includes(page.hostname))))
      throw new Refusal(403, "The server takes no requests from pages of another origin.");
  };
}
