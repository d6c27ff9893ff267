import type { Agent } from "../../agent/agent.ts";
import { redactDeep } from "../../agent/pipeline.ts";
import type { Call } from "../../agent/policy.ts";
import { writtenPaths } from "../../protocol/call.ts";
import { toProblem } from "../../protocol/problem.ts";
import { compare } from "../../workspace/checkpoints/compare.ts";
import type { Contents } from "../../workspace/checkpoints/contents.ts";
import { describeChanges } from "../../workspace/checkpoints/describe.ts";
import { onlyLookNew } from "../../workspace/checkpoints/preexisting.ts";
import { OverBudget } from "../../workspace/checkpoints/scan.ts";
import { CLOCK_SLACK_MS, type FileState, hashOf, type PathChange } from "../../workspace/checkpoints/version.ts";
import { linkTarget } from "../../workspace/files/write.ts";
import { presence } from "../presence/presence.ts";
import { type Checkpoint, filesChanged, readJournal, type Step } from "./journal.ts";
import { CHECKPOINT, STEP } from "./keys.ts";
import { contentsFor, copiesOf, historyOf } from "./storage.ts";

const SAMPLE_PATHS = 5;
const FILES_SHOWN = 20;
const MOST_FETCHED_BYTES = 4_000_000;
/** A wait this long is explained on screen. */
const NOTICEABLE_MS = 300;

function runningJobs(agent: Agent): string[] | undefined {
  const { jobs } = agent.runtime.status;
  return jobs.length > 0 ? jobs.map(({ label }) => agent.redact(label)) : undefined;
}

export const recorderOf = (agent: Agent): Recorder => new Recorder(agent);

/** Logs what each of an agent's calls changes. Its work runs in order, mostly while the model thinks. */
export class Recorder {
  private queue: Promise<unknown> = Promise.resolve();
  private lastStep: Promise<unknown> = Promise.resolve();
  private readonly open = new Map<string, Step>();
  /** The running prompt's steps and what its commands changed, so that asking costs no reading and no git. */
  private readonly steps = new Map<string, Step>();
  private readonly recent = new Map<string, PathChange[]>();
  private readonly fetched = new Map<string, Contents>();
  private readonly stopping = new AbortController();
  /** Projects that are too large for snapshots. */
  private readonly unfit = new Set<string>();
  /** Mending is slow, so a store gets one try. */
  private readonly mended = new Set<string>();
  private warned = false;
  private changing = false;

  constructor(private readonly agent: Agent) {}

  checkpoint(promptId: string): void {
    this.steps.clear();
    this.recent.clear();
    const { root } = this.agent.runtime.config;
    const jobs = runningJobs(this.agent);
    this.enqueue(async () => {
      const snapshot = await this.take(root);
      if (snapshot) this.log(CHECKPOINT, { promptId, root, snapshot, jobs } satisfies Checkpoint);
    });
  }

  /** The project as it is now, or nothing if it cannot be recorded. */
  snapshot(root: string): Promise<string | undefined> {
    return this.enqueue(() => this.take(root));
  }

  async beforeRun(call: Call, signal: AbortSignal): Promise<void> {
    const { root } = this.agent.runtime.config;
    const paths = writtenPaths(call.access).map((path) => linkTarget(path));
    const isFileTool = call.access.every(({ kind }) => kind === "write" || kind === "read");
    const before = await this.awaitVisibly(
      isFileTool ? this.enqueue(async () => undefined) : this.snapshot(root),
      signal,
    );

    const step: Step = { id: crypto.randomUUID(), root, startedAt: Date.now() };
    if (isFileTool) step.files = paths.map((path) => ({ path, before: this.copy(path), after: "unknown" }));
    else step.command = { label: this.agent.redact(call.label), before };
    this.logStep(step);
    this.open.set(call.id, step);
    this.changing = true;
  }

  afterRun(call: Call): void {
    const step = this.open.get(call.id);
    if (!step) return;
    this.open.delete(call.id);
    const ended = { ...step, jobs: runningJobs(this.agent) };
    if (step.files)
      this.logStep({ ...ended, files: step.files.map((file) => ({ ...file, after: this.copy(file.path) })) });
    else if (step.command?.before) {
      const command = { ...step.command, before: step.command.before, durationMs: Date.now() - step.startedAt };
      this.lastStep = this.enqueue(async () => {
        // The call's result goes out first.
        await Bun.sleep(1);
        await this.closeCommand(call.id, ended, command);
      });
    }
  }

  /** Puts an end to a command that a kill left open, so that what the user changes from now on is not in doubt. */
  closeKilled(step: Step): void {
    this.lastStep = this.enqueue(async () => {
      const after = await this.take(step.root);
      if (after && step.command) this.logStep({ ...step, command: { ...step.command, after } });
    });
  }

  latestSteps(): Step[] {
    return [...this.steps.values()];
  }

  /** Holds on to what it has fetched until the turn ends, or until that has grown large. */
  contents(root: string): Contents {
    if ((this.fetched.get(root)?.heldBytes ?? 0) > MOST_FETCHED_BYTES) this.fetched.delete(root);
    return this.fetched.getOrInsertComputed(root, () => contentsFor(this.agent, [root]));
  }

  changesOf(stepId: string): PathChange[] | undefined {
    return this.recent.get(stepId);
  }

  /** Waits until every call so far is in the log with its changes. */
  async caughtUp(): Promise<void> {
    await this.lastStep;
  }

  async endTurn(): Promise<void> {
    await this.caughtUp();
    this.fetched.clear();
    if (!this.changing) return;
    this.changing = false;
    this.agent.log.describe({
      filesChanged: filesChanged(readJournal(this.agent).flatMap(({ steps }) => steps)).total,
    });
  }

  /** Resolves once nothing is left to do, a prompt's snapshot included. */
  async idle(): Promise<void> {
    await this.queue;
  }

  async stop(): Promise<void> {
    await this.lastStep;
    this.stopping.abort();
    await this.queue;
  }

  private async closeCommand(
    callId: string,
    step: Step,
    command: NonNullable<Step["command"]> & { before: string },
  ): Promise<void> {
    const { agent } = this;
    const after = await this.take(step.root);
    if (!after) return;
    const { git } = agent.runtime.use(historyOf).project(step.root);
    const all = await compare(git, command.before, after);
    const foreign = all.length > 0 ? agent.use(copiesOf).madeByOthersSince(step.startedAt - CLOCK_SLACK_MS) : new Set();
    const isForeign = ({ after }: PathChange): boolean => foreign.has(hashOf(after));
    const changes = all.filter((change) => !isForeign(change));
    this.recent.set(step.id, changes);

    const pathsOf = (some: PathChange[]): string[] => some.map(({ path }) => path);
    const outcome = {
      after,
      older: [...(await onlyLookNew(git, command.before, changes, step.startedAt))],
      others: pathsOf(all.filter(isForeign)),
      sample: pathsOf(changes.slice(0, SAMPLE_PATHS)),
      count: changes.length,
    };
    this.logStep({ ...step, command: { ...command, ...outcome } });

    if (changes.length === 0) return;
    agent.runtime.use(presence).edited(pathsOf(changes));
    if (!agent.settings.bash_diff) return;
    const shown = changes.slice(0, FILES_SHOWN);
    const files = await describeChanges(shown, this.contents(step.root), step.root, (path) => agent.hides(path));
    agent.record({ kind: "changes", callId, files: redactDeep(agent, files), more: changes.length - shown.length });
  }

  private async take(root: string): Promise<string | undefined> {
    if (this.unfit.has(root)) return undefined;
    const { agent } = this;
    const { git, snapshots } = agent.runtime.use(historyOf).project(root);
    const needsMending = (): boolean => !this.mended.has(root) && git.isDamaged();
    try {
      if (needsMending()) {
        this.mended.add(root);
        await snapshots.mend(this.stopping.signal);
        agent.runtime.notify("warning", {
          message: `The checkpoint store ${git.folder} was damaged, and has been mended.`,
          fix: "A rewind to an earlier prompt may not be able to restore every file.",
        });
      }
      return await snapshots.take(agent.log.info.id, agent.settings.history, this.stopping.signal);
    } catch (error) {
      if (needsMending()) return this.take(root);
      if (error instanceof OverBudget) this.unfit.add(root);
      this.warnOnce(error);
      return undefined;
    }
  }

  private copy(path: string): FileState {
    const contents = contentsFor(this.agent, []);
    const state = contents.current(path);
    try {
      contents.save([state]);
      return state;
    } catch (error) {
      this.warnOnce(error);
      return "unknown";
    }
  }

  private warnOnce(error: unknown): void {
    if (this.warned || this.stopping.signal.aborted) return;
    this.warned = true;
    const { message, detail } = toProblem(error);
    this.agent.runtime.notify("warning", {
      message: `No snapshot of the project could be taken: ${message.replace(/\.$/, "")}.`,
      fix: "A rewind will take back file edits, but not what commands change.",
      detail,
    });
  }

  private logStep(step: Step): void {
    this.steps.set(step.id, step);
    this.log(STEP, step);
  }

  private log(key: string, value: unknown): void {
    this.agent.record({ kind: "state", key, value });
  }

  private enqueue<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const done = this.queue.then(work).catch((error: unknown) => void this.warnOnce(error));
    this.queue = done;
    return done;
  }

  private async awaitVisibly<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
    const { promise: interrupted, reject } = Promise.withResolvers<never>();
    const onAbort = (): void => reject(signal.reason);
    let explained = false;
    const timer = setTimeout(() => {
      explained = true;
      this.agent.emit({ type: "activity", text: "Taking a checkpoint" });
    }, NOTICEABLE_MS);
    signal.addEventListener("abort", onAbort);
    try {
      return await Promise.race([work, interrupted]);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
      if (explained) this.agent.emit({ type: "activity", text: null });
    }
  }
}
