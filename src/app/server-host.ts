import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { mergeValues } from "../config/merge.ts";
import { replaceFile } from "../config/write.ts";
import { realPathOf, textIn } from "../platform/disk.ts";
import { chantoHome, projectRoot } from "../platform/paths.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Launch } from "../protocol/launch.ts";
import type { ServerHost } from "../protocol/server.ts";
import type { LocalHost } from "./host.ts";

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
    advertise,
  };
}

function advertise(address: { url: string; token: string }): Disposable & { file: string } {
  const file = join(chantoHome(), "server.json");
  const text = `${JSON.stringify({ ...address, pid: process.pid }, null, 2)}\n`;
  // An old file would pass its mode on.
  rmSync(file, { force: true });
  replaceFile(file, text);
  // A later server may have taken the file over.
  const remove = (): void => void (textIn(file) === text && rmSync(file, { force: true }));
  process.once("exit", remove);
  return { file, [Symbol.dispose]: remove };
}
