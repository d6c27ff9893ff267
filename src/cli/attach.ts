import { connectTo } from "../features/runs/connect.ts";
import { awaitRun } from "../features/runs/control.ts";
import { runDetails, summary } from "../features/runs/describe.ts";
import { findRun } from "../features/runs/record.ts";
import { writeOut } from "../platform/stdio.ts";
import { printable } from "../platform/text.ts";
import type { Client, Frontend } from "../protocol/client.ts";
import { textOf } from "../protocol/content.ts";
import type { Submission } from "../protocol/turn.ts";
import { bareText } from "../view/bare.ts";

/** How long a run whose session has closed gets to commit its work. */
const ENDING_MS = 10_000;
const LEAVES = /^\s*\/(?:exit|quit)\s*$/i;

/** Runs a frontend on a background run's session. */
export function attached(frontend: Frontend, wanted: string): Frontend {
  return async (host, launch) => {
    const { id } = findRun(wanted);
    const remote = await connectTo(id);
    if (!remote) {
      writeOut(`${bareText(await runDetails(findRun(id)))}\n`);
      return 0;
    }
    const local = await host.open({ ...launch, ephemeral: true });
    // A signal closes this process's own sessions, which is the cue to leave.
    local.subscribe(0, ({ type }) => type === "closing" && void remote.send("close"));
    const client: Client = {
      remote: true,
      snapshot: (options) => remote.snapshot(options),
      subscribe: (afterSeq, listener) => remote.subscribe(afterSeq, listener),
      async send(name, ...params) {
        // How to draw is a matter for this terminal, not for the one that started the run.
        if (name === "terminalSettings") return local.send(name, ...params);
        // The run starts itself, once it is out of the queue.
        if (name === "start") return undefined as never;
        if (name === "submit" && LEAVES.test(textOf((params[0] as Submission).content))) await remote.send("close");
        return remote.send(name, ...params);
      },
    };
    const code = await frontend({ saved: host.saved, open: async () => client }, launch);
    if (!remote.left) await awaitRun(id, AbortSignal.timeout(ENDING_MS)).catch(() => {});
    writeOut(`${printable(summary(findRun(id)))}\n`);
    return code;
  };
}
