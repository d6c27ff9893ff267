import type { Agent } from "../agent/agent.ts";
import { canonicalPath } from "../platform/disk.ts";
import { isObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import { fingerprint, readWhole } from "../workspace/files/disk.ts";
import { absolutePath, modelPath } from "./paths.ts";

/** Fingerprints by real path. A result carries them in `display.data.seen`, which is how they survive a resume. */
export type Seen = Record<string, string>;

function seenFiles(): Map<string, string> {
  return new Map();
}

/** Records that the model knows this version of a file. */
export function markSeen(agent: Agent, path: string, version: string): Seen {
  const real = canonicalPath(path);
  agent.use(seenFiles).set(real, version);
  return { [real]: version };
}

/** Lets the model edit a file that it was given some other way than by Read. */
export function markRead(agent: Agent, path: string): Seen {
  const absolute = absolutePath(agent, path);
  const bytes = readWhole(absolute);
  return bytes ? markSeen(agent, absolute, fingerprint(bytes)) : {};
}

/** Whether `bytes` is the version of the file that the model last saw. */
export function hasSeen(agent: Agent, path: string, bytes: Uint8Array): boolean {
  return seenVersion(agent, path) === fingerprint(bytes);
}

export function requireSeen(agent: Agent, path: string, bytes: Uint8Array): void {
  if (hasSeen(agent, path, bytes)) return;
  const name = modelPath(agent, path);
  if (!seenVersion(agent, path)) throw new Failure(`You have not read ${name}.`, { fix: "Read it, then change it." });
  throw new Failure(`${name} has changed since you read it.`, { fix: "Read it again, and keep those changes." });
}

function seenVersion(agent: Agent, path: string): unknown {
  const real = canonicalPath(path);
  const known = agent.use(seenFiles).get(real);
  if (known) return known;
  for (const message of agent.context.messages.toReversed()) {
    const seen = message.kind === "result" && message.display?.data?.seen;
    if (isObject(seen) && real in seen) return seen[real];
  }
  return undefined;
}
