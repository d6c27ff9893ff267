import { existsSync } from "node:fs";
import { mergeValues, valueAt } from "../../config/merge.ts";
import { waitForLock } from "../../platform/lock.ts";
import { waitFor } from "../../platform/process.ts";
import { serveClient } from "../../platform/remote/serve.ts";
import { listen } from "../../platform/remote/socket.ts";
import type { Ask, Tell } from "../../platform/remote/wire.ts";
import { WINDOWS } from "../../platform/system.ts";
import type { Client, Host } from "../../protocol/client.ts";
import { toBlocks } from "../../protocol/content.ts";
import { EVERY_QUESTION } from "../../protocol/interaction.ts";
import type { Launch } from "../../protocol/launch.ts";
import { problemText, toProblem } from "../../protocol/problem.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import { gatherWork } from "./control.ts";
import { notify } from "./notify.ts";
import { takePlace } from "./queue.ts";
import { type Run, runFile, START_GRACE_MS, savedRun } from "./record.ts";
import { Tracker } from "./tracker.ts";

type Ending = Pick<Run, "state" | "problem">;

const CARRY_ON =
  "Your work was cut off. Look at the files as they are now, since the last step may be half done, and finish the task.";
const IDLE_POLL_MS = 100;

/** The whole life of a run's process. Resolves to the exit code. */
export async function work(host: Host, id: string): Promise<number> {
  const halt = new AbortController();
  const stop = (): void =>
    halt.abort(
      existsSync(runFile(id, "stop"))
        ? { state: "cancelled" }
        : { state: "interrupted", problem: "Its process was told to end." },
    );
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.on(signal, stop);

  using _ = await waitForLock(runFile(id, "lock"), AbortSignal.timeout(START_GRACE_MS));
  const run = savedRun(id);
  if (run?.state !== "queued") return 1;
  const tracker = new Tracker(run);
  tracker.update({ pid: process.pid });
  const stopIfAsked = (): void => void (existsSync(runFile(id, "stop")) && stop());
  stopIfAsked();
  if (WINDOWS) setInterval(stopIfAsked, IDLE_POLL_MS).unref();

  await using held = new AsyncDisposableStack();
  const ending = await converse(host, tracker, halt, held).catch(
    (error): Ending => (halt.signal.aborted ? halt.signal.reason : failure(error)),
  );
  const work = await gatherWork(tracker.run).then((tip) => ({ tip }), failure);
  const verdict = tracker.result?.verdict;
  tracker.update({
    ...(verdict && { verdict: verdict.verified ? "verified" : "not verified", checks: verdict.line }),
    ...ending,
    ...work,
    report: tracker.result?.text || run.report,
    question: undefined,
    ended: Date.now(),
  });
  await held.disposeAsync();
  if (ending.state !== "cancelled") await notify(tracker.run);
  return 0;
}

/** A budget counts the whole session, and a run that is resumed gets a new one. */
function withAllowance({ launch: { overrides }, spentBefore = 0 }: Run): Launch["overrides"] {
  const allowance = Number(valueAt(overrides, ["spend", "session_usd"]));
  return mergeValues(overrides, { spend: { session_usd: spentBefore + allowance } });
}

function failure(error: unknown): Ending {
  return { state: "failed", problem: problemText(toProblem(error)) };
}

/** `held` gets what must last until the record says how the run ended. */
async function converse(
  host: Host,
  tracker: Tracker,
  halt: AbortController,
  held: AsyncDisposableStack,
): Promise<Ending> {
  const { id, launch, sessionId, next, resumePrompt = CARRY_ON } = tracker.run;
  // Nobody is asked about trust or set-up, which the start of a session would do.
  const attends: Launch["attends"] = [];
  const client = await host.open({ ...launch, overrides: withAllowance(tracker.run), attends, resume: sessionId });
  await using _ = { [Symbol.asyncDispose]: () => client.send("close") };
  tracker.follow(client, (await client.snapshot()).status);
  client.subscribe(0, ({ type }) => type === "closing" && halt.abort({ state: "cancelled" }));

  const started = Promise.withResolvers<void>();
  let visitors = 0;
  const attend = (): void => {
    if (Bun.peek.status(started.promise) !== "pending")
      attends.splice(0, attends.length, ...(visitors > 0 ? EVERY_QUESTION : launch.attends));
  };
  const visit = (change: number): void => {
    visitors += change;
    attend();
  };
  held.use(await admit(id, client, started.promise, visit));
  held.use(await takePlace(tracker.run, halt.signal));
  tracker.update({ state: "running" });
  using _clock = tracker.keepTime((problem) => halt.abort({ state: "failed", problem }));

  const finished = (async (): Promise<Ending> => {
    await client.send("start");
    const first = client.send("submit", { content: toBlocks(next ?? resumePrompt) });
    started.resolve();
    attend();
    const result = await first;
    // Whoever is attached may have sent more, or have stopped the turn to do so.
    for (; !halt.signal.aborted; await Bun.sleep(IDLE_POLL_MS)) {
      const { busy } = (await client.snapshot()).status;
      if (!busy && (visitors === 0 || (tracker.result ?? result).outcome !== "interrupted")) break;
      tracker.hold(!busy);
    }
    return endingOf(tracker.result ?? result);
  })();
  return (await waitFor(finished, undefined, halt.signal)) === "done" && !halt.signal.aborted
    ? finished
    : halt.signal.reason;
}

/** Lets the run's user attach. What they send waits until the run has had its own first prompt. */
function admit(
  id: string,
  client: Client,
  started: Promise<void>,
  visit: (change: number) => void,
): Promise<AsyncDisposable> {
  const gated: Client = {
    ...client,
    async send(name, ...params) {
      if (name === "submit" || name === "command") await started;
      return client.send(name, ...params);
    },
  };
  return listen<Ask, Tell>(runFile(id, "socket"), (line) => {
    const { receive, closed } = serveClient(gated, line);
    visit(1);
    return {
      receive,
      closed() {
        closed();
        visit(-1);
      },
    };
  });
}

function endingOf({ outcome, problem }: TurnResult): Ending {
  if (problem?.code === "budget") return { state: "failed", problem: `${problem.message} (background.max_cost_usd)` };
  if (outcome === "completed") return { state: "done" };
  if (outcome === "interrupted" || outcome === "withdrawn") return { state: "cancelled" };
  return { state: "failed", problem: problem && problemText(problem) };
}
