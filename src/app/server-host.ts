import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { mergeValues } from "../config/merge.ts";
import { replaceFile } from "../config/write.ts";
import { learnKey, serverFile } from "../models/credentials.ts";
import { realPathOf, textIn } from "../platform/disk.ts";
import { chantoHome, projectRoot } from "../platform/paths.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Launch } from "../protocol/launch.ts";
import { toProblem } from "../protocol/problem.ts";
import type { Advert, ServerHost } from "../protocol/server.ts";
import type { LocalHost } from "./host.ts";
import { threadLinks } from "./thread-links.ts";

const rootOf = (cwd: string): string => projectRoot(realPathOf(cwd) ?? resolve(cwd));

/** `started` is the server's own command line. */
export function serverHost(host: LocalHost, started: Launch): ServerHost {
  const root = rootOf(started.cwd);
  const complete = (launch: Launch, settings: JsonObject = {}): Launch => ({
    ...launch,
    overrides: mergeValues(launch.overrides, settings),
    trust: launch.trust && rootOf(launch.cwd) === root,
  });
  return {
    open: (launch, settings) => host.open(complete(launch, settings)),
    saved: host.saved,
    closing: host.closing.signal,
    runs: async () => (await import("./run-desk.ts")).runDesk(started, root, (cwd) => complete({ ...started, cwd })),
    threadLinks,
    advertise,
  };
}

function advertise(address: { url: string; token: string }, page?: string): Advert {
  const file = serverFile();
  // "token" in its name makes it a secret file.
  const door = page && join(chantoHome(), `web-token-${new URL(page).port}.html`);
  const text = `${JSON.stringify({ ...address, pid: process.pid }, null, 2)}\n`;
  const earlier = textIn(file);
  learnKey(address.token);
  try {
    if (door)
      writePrivate(door, `<!doctype html><meta http-equiv="refresh" content="0;url=${Bun.escapeHTML(page)}">\n`);
    writePrivate(file, text);
  } catch (error) {
    return { file, problem: `Cannot write ${file}: ${toProblem(error).message}`, [Symbol.dispose]() {} };
  }
  function withdraw(): void {
    if (door) rmSync(door, { force: true });
    // A later server may have taken the file over, as this one may have from one that still runs.
    if (textIn(file) !== text) return;
    if (namesOtherServer(earlier)) replaceFile(file, earlier);
    else rmSync(file, { force: true });
  }
  process.once("exit", withdraw);
  return { file, door, [Symbol.dispose]: withdraw };
}

function writePrivate(file: string, text: string): void {
  // An old file would pass its mode on.
  rmSync(file, { force: true });
  replaceFile(file, text);
}

function namesOtherServer(advert: string): boolean {
  try {
    const { pid } = JSON.parse(advert);
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}
