import { existsSync } from "node:fs";
import { waitFor } from "../../platform/process.ts";
import { oneLine, plural } from "../../platform/text.ts";
import { Failure, toProblem, UsageFailure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { Conflict } from "../../workspace/commits.ts";
import { headCommit, ignoredIn } from "../../workspace/worktrees.ts";
import { applyRun, cancelRun, removeRun, resumeRun } from "./control.ts";
import { interruptedNote, runDetails, runTable, started, summary } from "./describe.ts";
import { mirror } from "./mirror.ts";
import { openPullRequest } from "./pull-request.ts";
import { damagedRuns, findRun, isActive, listRuns, type Run } from "./record.ts";
import { startRun } from "./start.ts";

const CARRY_ON = "Carry on with the work in progress.";
const MAX_TASK_CHARS = 1_000_000;
const NAMES_COLUMNS = 200;

type Action = (context: CommandContext, run: Run, more: string[]) => Promise<void>;

const APPLIED = {
  commits: "Its commits are on your branch.",
  patch: "Its changes are in your files, uncommitted, beside your own.",
  nothing: "It has no changes that you lack.",
};

const ACTIONS: Record<string, Action> = {
  show: async ({ show }, run) => show(await runDetails(run)),
  attach,
  stop: async ({ show }, { id }) => show(summary(await cancelRun(id))),
  async resume({ show, args, agent }, { id }) {
    await resumeRun(id, agent.redact(args.replace(/^\S+\s+\S+\s*/, "")));
    show(`Resumed run ${id}.\nFollow it with: chanto attach ${id}`);
  },
  async apply({ show, turn }, { id, worktree }, more) {
    if (more.includes("--pr")) return show(await openPullRequest(id, turn.signal));
    const how = await applyRun(id).catch((error: unknown) => {
      if (!(error instanceof Conflict)) throw error;
      const commits = `${worktree.base.slice(0, 12)}..${worktree.branch}`;
      throw new Failure(error.message, { fix: `To settle it by hand: git cherry-pick ${commits}` });
    });
    show(`Run ${id}: ${APPLIED[how]}`);
    const left = existsSync(worktree.path) ? oneLine((await ignoredIn(worktree.path)).join(", "), NAMES_COLUMNS) : "";
    if (left) show(`Files that git ignores are only in ${worktree.path}, and runs rm deletes them: ${left}`);
  },
  async rm({ show }, { id }) {
    const kept = await removeRun(id);
    show(`Removed run ${id}.${kept ? ` Its work was never applied, so it stays on the branch ${kept}.` : ""}`);
  },
};

export async function manageRuns(context: CommandContext, usage: string): Promise<void> {
  const { words, show, session } = context;
  const [verb = "list", wanted, ...more] = words.filter((word) => word !== "--pr");
  if (verb === "list") {
    const [runs, damaged] = [listRuns(), damagedRuns()];
    if (runs.length > 0) show(runTable(runs));
    else if (damaged.length === 0) show("There are no runs. Start one with /bg <task> or chanto --bg <task>.");
    for (const problem of damaged) session.runtime.notify("warning", problem);
    const note = interruptedNote(runs);
    return note ? show(note) : undefined;
  }
  if (verb === "detach") {
    const id = session.runtime.use(mirror).leave();
    return show(id ? `No longer following run ${id}. It goes on.` : "No run is being followed.");
  }
  const action = Object.hasOwn(ACTIONS, verb) ? ACTIONS[verb] : undefined;
  if (words.length === 1 && /^[0-9a-f]+$/i.test(verb)) return show(await runDetails(findRun(verb)));
  const isOdd = (more.length > 0 && verb !== "resume") || (words.includes("--pr") && verb !== "apply");
  if (!action || !wanted || isOdd)
    throw new UsageFailure(`Can't tell what to do with "${context.args}".`, { fix: `Use: runs ${usage}` });
  await action(context, findRun(wanted), verb === "apply" ? words : more);
}

const INSTEAD_OF_DAEMON: Record<string, string> = {
  start: "Start a run with chanto --bg <task>, and scheduled jobs with chanto runner.",
  stop: "Nothing was stopped. Stop a run with: chanto runs stop <id>",
  status: "chanto runs lists them all.",
};

export function explainDaemon({ words, show }: CommandContext): void {
  const [verb = "status", extra] = words;
  if (extra || !Object.hasOwn(INSTEAD_OF_DAEMON, verb))
    throw new UsageFailure("Use: chanto daemon [start|stop|status]");
  const runs = listRuns();
  const active = runs.filter(isActive);
  show(`Chanto needs no daemon: each background run is a process of its own. ${plural(active.length, "run")} active.`);
  if (active.length > 0) show(runTable(active));
  show([INSTEAD_OF_DAEMON[verb], interruptedNote(runs)].filter(Boolean).join("\n"));
}

/** From the shell it lasts as long as the run. In a session it leaves the prompt free. */
export async function attach({ session, fromShell, turn, show }: CommandContext, { id }: Run): Promise<void> {
  const { runtime } = session;
  if (runtime.config.launch.run === id) throw new Failure("This is that run.");
  const following = runtime.use(mirror).follow(id);
  if (fromShell) return void (await waitFor(following, undefined, turn.signal));
  show(`Following run ${id}. /runs detach stops that.`);
  following.catch((error: unknown) => runtime.notify("error", toProblem(error)));
}

export async function startTask({ session, args, fromShell, show }: CommandContext): Promise<void> {
  const { config, status } = session.runtime;
  if (!args.trim())
    throw new UsageFailure("A background run needs a task.", { fix: 'As in: chanto --bg "fix the failing test"' });
  if (args.length > MAX_TASK_CHARS)
    throw new Failure(`The task is over ${MAX_TASK_CHARS} characters.`, { fix: "Put it in a file, and name that." });
  // Flags beat `[background]` only where they were given for this run.
  const overrides = fromShell ? config.launch.overrides : {};
  const task = session.agent.redact(args);
  show(started(await startRun(config, { task, overrides, model: status.model?.spec })));
}

/** The run gets a fork, so the conversation also stays here as it was. */
export async function handOver({ session, agent, turn, args }: CommandContext): Promise<void> {
  const { runtime, store, inbox } = session;
  const { config, status } = runtime;
  const { title, firstPrompt } = agent.log.info;
  if (config.launch.run) throw new Failure("This is a background run already.", { fix: "ctrl+c leaves it running." });
  if (store.ephemeral)
    throw new Failure("This session is not saved, so it cannot be handed over.", { fix: "Use /bg <task>." });
  if (firstPrompt === null && !args)
    throw new Failure("There is no work to hand over yet.", { fix: "Use /bg <task>." });
  await headCommit(config.root);
  if (inbox.turn && inbox.turn !== turn) {
    inbox.turn.interrupt();
    await inbox.idle();
  }
  const prompt = agent.redact(args);
  const run = await startRun(config, {
    task: prompt || title || firstPrompt || CARRY_ON,
    overrides: status.model ? { model: status.model.spec } : {},
    adopt(place) {
      if (agent.log.info.firstPrompt === null) return { prompt };
      const fork = store.fork(agent.log);
      fork.move(place);
      fork.release();
      const moved = `You now work in ${place.root}, a copy of ${config.root}. Use paths in the copy from here on.`;
      return { sessionId: fork.info.id, prompt: `${prompt || CARRY_ON}\n\n${moved}` };
    },
  });
  session.partingNotes.push(started(run));
  void session.close();
}
