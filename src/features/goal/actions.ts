import { withTilde } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { checksFor } from "../verify/checks.ts";
import { Lead } from "./lead.ts";
import { lockedContract } from "./lock.ts";
import { Pursuit } from "./pursuit.ts";
import { type Goal, goals } from "./record.ts";
import { goalTable, statusView } from "./views.ts";
import { aimIn, orderIn } from "./words.ts";

const BACKGROUND = /^--bg(?:\s|$)|\s--bg$/;

const isOpen = ({ state }: Goal): boolean => state !== "done" && state !== "stopped";

export async function runGoal(context: CommandContext): Promise<void> {
  const { session, args, show } = context;
  const { root } = session.runtime.config;
  if (BACKGROUND.test(args)) return startInBackground(context, args.replace(BACKGROUND, ""));
  const order = orderIn(args || "status", ["status", "pause", "stop", "resume", "list"]);
  if (!order) return startGoal(context, "goal", args);

  const { verb, id } = order;
  if (verb === "list" || (verb === "status" && !id)) {
    const all = goals.list(root);
    if (all.length === 0) return show("This project has no goal. Start one with: goal <aim>");
    if (verb === "list") return show(goalTable(all));
  }
  const goal = goals.find(root, id, verb === "status" ? undefined : isOpen);
  if (verb === "status") return show(statusView(goal));
  if (!isOpen(goal)) throw new Failure(`The goal ${goal.id} is ${goal.state}.`);
  if (verb === "resume") return resumeGoal(context, goal);
  await goals.order(goal, verb);
  using _ = await goals.hold(goal.id);
  const halted = goals.find(root, goal.id);
  if (verb === "stop" && isOpen(halted)) goals.save(Object.assign(halted, { state: "stopped", reason: undefined }));
  show(statusView(halted));
}

export async function startGoal(context: CommandContext, kind: Goal["kind"], args: string): Promise<void> {
  const wanted = aimIn(args, `/${kind} make the importer handle CSV files`);
  using lead = await takeLead(context, kind);
  const { agent } = lead;
  const { root, launch } = agent.runtime.config;
  const goal: Goal = {
    ...goals.place(root),
    kind,
    aim: agent.redact(wanted),
    state: "running",
    sessionId: agent.log.info.id,
    run: launch.run,
    baseline: [],
    latest: [],
    iteration: 0,
    tampering: [],
    progress: [],
    projectChecks: checksFor(agent.runtime.config),
  };
  await pursue(lead, goal.id, async () => goal);
}

async function resumeGoal(context: CommandContext, { id, root, run }: Goal): Promise<void> {
  const { session } = context;
  if (root !== session.runtime.config.root)
    throw new Failure(`The goal ${id} works in ${withTilde(root)}.`, {
      fix: run ? `Use: chanto runs resume ${run}` : "Resume it from that folder.",
    });
  using lead = await takeLead(context, "goal");
  await pursue(lead, id, async () => {
    const goal = goals.find(root, id);
    // Its conversation knows what the work has changed so far.
    const [saved] = session.store.catalog.matching(goal.sessionId, root);
    if (saved && saved.id !== lead.agent.log.info.id) await session.open(session.store.resume(saved), "resume");
    const { agent } = lead;
    const logged = (prompt?: string): string | undefined => agent.log.all("user").find(({ id }) => id === prompt)?.id;
    const prompts = { firstPrompt: logged(goal.firstPrompt), guardedFrom: logged(goal.guardedFrom) };
    return { ...goal, ...prompts, sessionId: agent.log.info.id, contract: lockedContract(agent, goal) };
  });
}

function takeLead(context: CommandContext, name: string): Promise<Lead> {
  if (context.session.store.ephemeral)
    throw new Failure(`/${name} needs a saved session, to tell what the work has changed.`, {
      fix: "Leave out --no-session-persistence.",
    });
  return Lead.take(context, name);
}

async function pursue(lead: Lead, id: string, load: () => Promise<Goal>): Promise<void> {
  let pursuit: Pursuit | undefined;
  using _ = await goals.hold(id, (order) => {
    if (pursuit) pursuit.stopped = order === "stop";
    lead.context.turn.interrupt();
  });
  pursuit = new Pursuit(lead, await load());
  await pursuit.run();
}

async function startInBackground({ session, agent, fromShell, show }: CommandContext, args: string): Promise<void> {
  const task = `/goal ${agent.redact(aimIn(args, "/goal --bg make the importer handle CSV files"))}`;
  const [{ startRun }, { started }] = await Promise.all([import("../runs/start.ts"), import("../runs/describe.ts")]);
  const { config, status } = session.runtime;
  // Flags beat `[background]` only where they were given for this run.
  const overrides = fromShell ? config.launch.overrides : {};
  show(started(await startRun(config, { task, overrides, model: status.model?.spec, resumePrompt: "/goal resume" })));
}
