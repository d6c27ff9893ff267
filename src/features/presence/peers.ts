import { rmSync } from "node:fs";
import * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import { textIn } from "../../platform/disk.ts";
import { tryLock } from "../../platform/lock.ts";
import { relativeIfInside } from "../../platform/paths.ts";
import { oneLine, someOf } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { ago } from "../../view/format.ts";
import { presence, RECENT_MS } from "./presence.ts";

const recordSchema = z.object({
  sessionId: z.string(),
  pid: z.number(),
  activeAt: z.number(),
  /** For the user's eyes only: in another session's context it would act as an instruction. */
  prompt: z.string(),
  /** Real paths, each with the time of its latest edit, oldest first. */
  edits: z.array(z.tuple([z.string(), z.number()])),
});
export type PeerRecord = z.output<typeof recordSchema>;

const LISTED_FILES = 10;
const PATH_COLUMNS = 200;

const nameOf = ({ sessionId }: PeerRecord): string => oneLine(sessionId.slice(0, 8), 8);

/** The other live sessions, with their recent edits. Removes what dead ones have left. */
function peersOf({ runtime }: Agent): PeerRecord[] {
  const read = (path: string): PeerRecord[] => {
    try {
      using abandoned = tryLock(`${path}.lock`);
      if (!abandoned) return [recordSchema.parse(JSON.parse(textIn(`${path}.json`)))];
      rmSync(`${path}.json`, { force: true });
    } catch {
      // A record that cannot be read tells nothing.
    }
    return [];
  };
  return runtime
    .use(presence)
    .others()
    .sort()
    .flatMap(read)
    .map((peer) => ({ ...peer, edits: peer.edits.filter(([, time]) => Date.now() - time < RECENT_MS) }));
}

function filesOf({ edits }: PeerRecord, { runtime }: Agent): string {
  const names = edits.slice(-LISTED_FILES).map(([path]) => relativeIfInside(runtime.config.root, path));
  const shown = names.map((name) => oneLine(name, PATH_COLUMNS));
  return someOf(shown, edits.length);
}

export function remindOfPeers(agent: Agent): void {
  const rows = peersOf(agent).map((peer) => `- ${nameOf(peer)}: ${filesOf(peer, agent) || "none"}`);
  const heading = "Other sessions are open in this project. Steer clear of the files that they have just edited:";
  if (rows.length > 0) agent.remind([heading, ...rows].join("\n"), "peers");
  else if (agent.context.reminded("peers")) agent.remind("No other session is open in this project now.", "peers");
}

/** Throws once for each recent edit that a peer has made to one of these files. */
export function guardEdits(agent: Agent, paths: string[]): void {
  const { warned } = agent.runtime.use(presence);
  const clashes = peersOf(agent).flatMap((peer) =>
    peer.edits
      .filter(([path, time]) => paths.includes(path) && time > (warned.get(path) ?? 0))
      .map(([path, time]) => {
        warned.set(path, time);
        const file = relativeIfInside(agent.runtime.config.root, path);
        return `Session ${nameOf(peer)}, which is still open, changed ${file} ${ago(Date.now() - time)}.`;
      }),
  );
  if (clashes.length === 0) return;
  throw new Failure(`Not changed, so as not to undo another session's work. ${clashes.join(" ")}`, {
    fix: "If the change is still needed, make it again and it will go ahead.",
  });
}

export const peersCommand: Command = {
  name: "peers",
  summary: "List the other sessions in this project",
  duringTurn: true,
  run({ agent, show }) {
    if (!agent.runtime.use(presence).enabled)
      return show("This session keeps to itself: CHANTO_NO_PRESENCE or --no-session-persistence is set.");
    const rows = peersOf(agent).map((peer) => [
      nameOf(peer),
      String(peer.pid),
      ago(Date.now() - peer.activeAt),
      peer.prompt,
      filesOf(peer, agent),
    ]);
    const columns = ["Session", "Pid", "Active", "Task", "Edited"];
    show(rows.length > 0 ? { kind: "table", columns, rows } : "No other session is open in this project.");
  },
};
