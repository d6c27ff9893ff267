import * as z from "zod";
import { resolvePath } from "../../../platform/paths.ts";
import { Failure, problemText } from "../../../protocol/problem.ts";
import { RUN_STATES, type RunDesk, type RunInfo } from "../../../protocol/server.ts";
import { apiEvent, mode } from "../events.ts";
import { cursorOf, sinceQuery } from "../feed.ts";
import { answerForms, notWaiting, respond } from "../respond.ts";
import { BAD_TOKEN, DONE, done, Refusal, type Route, route, type Services } from "../route.ts";
import { runEvents } from "../run-events.ts";
import { word } from "./sessions.ts";

/** Each has a worktree and a process, even while it is queued. */
const MAX_ACTIVE_RUNS = 64;

const prompt = z.string().trim().min(1).max(1_000_000);
const optional = z.string().optional();

const run = z
  .object({
    id: z.string(),
    state: z.enum(RUN_STATES),
    task: z.string(),
    label: optional,
    project: z.string(),
    branch: z.string(),
    created: z.number(),
    ended: z.number().optional(),
    session_id: optional,
    question: optional.describe("What it waits to be told"),
    report: optional.describe("The model's last answer"),
    problem: optional.describe("Why it did not finish"),
    verdict: z.enum(["verified", "not verified"]).optional(),
    total_cost_usd: z.number(),
    applied: z.boolean(),
  })
  .meta({ id: "Run" });

function describe({ sessionId, costUsd, active: _, ...rest }: RunInfo): z.output<typeof run> {
  return { ...rest, session_id: sessionId, total_cost_usd: costUsd };
}

function deskOf({ host, hostsRuns }: Services): Promise<RunDesk> {
  if (!hostsRuns)
    throw new Refusal(403, "This server hosts no runs, as it listens off loopback.", { fix: "Start it with --runs." });
  return host.runs();
}

/** What fails here is the state of the run or of its project, and not the request. */
async function withRun<Reply>(
  call: Services & { id: string },
  act: (runs: RunDesk, run: RunInfo) => Reply | Promise<Reply>,
): Promise<Reply> {
  const runs = await deskOf(call);
  const run = runs.find(call.id);
  if (!run) throw new Refusal(404, `There is no run ${call.id}.`, { fix: "GET /runs lists them." });
  try {
    return await act(runs, run);
  } catch (error) {
    throw error instanceof Failure ? new Refusal(409, error.message, error.problem) : error;
  }
}

const start = route({
  method: "POST",
  path: "/runs",
  name: "startRun",
  summary: "Start a background run. The other keys are those of the [background] settings",
  body: z.strictObject({
    task: prompt,
    cwd: word.optional(),
    mode: mode.optional(),
    model: word.optional(),
    sandbox: z.boolean().optional(),
    allow_sandboxed_commands: z.boolean().optional(),
    verify: z.boolean().optional(),
    max_cost_usd: z.number().positive().optional(),
    max_minutes: z.number().positive().optional(),
    input_timeout_minutes: z.number().positive().optional(),
  }),
  status: 201,
  reply: run,
  async handle(call) {
    const { task, cwd = ".", ...background } = call.body;
    const runs = await deskOf(call);
    if (runs.list().filter(({ active }) => active).length >= MAX_ACTIVE_RUNS)
      throw new Refusal(429, `${MAX_ACTIVE_RUNS} runs are active already.`, { fix: "Wait for one to end." });
    return describe(await runs.start(task, resolvePath(call.launch.cwd, cwd), background));
  },
});

const list = route({
  method: "GET",
  path: "/runs",
  name: "listRuns",
  summary: "List the runs, newest first",
  reply: z.object({
    runs: z.array(run),
    warnings: z.array(z.string()).describe("One for each run whose record cannot be read"),
  }),
  async handle(call) {
    const desk = await deskOf(call);
    return { runs: desk.list().map(describe), warnings: desk.damaged().map(problemText) };
  },
});

const show = route({
  method: "GET",
  path: "/runs/:id",
  name: "getRun",
  summary: "Get a run",
  reply: run,
  handle: (call) => withRun(call, (_, run) => describe(run)),
});

const remove = route({
  method: "DELETE",
  path: "/runs/:id",
  name: "removeRun",
  summary: "Remove a run that has ended, with its worktree",
  reply: done.extend({ kept_branch: z.string().nullable().describe("Holds work that was never applied") }),
  handle: (call) => withRun(call, async (runs, { id }) => ({ ...DONE, kept_branch: (await runs.remove(id)) ?? null })),
});

const events = route({
  method: "GET",
  path: "/runs/:id/events",
  name: "followRun",
  summary: "Follow a run's events, from its first to its end",
  query: sinceQuery,
  streams: true,
  reply: z.union([apiEvent, z.object({ type: z.literal("run_done"), state: z.enum([...RUN_STATES, "removed"]) })]),
  handle(call) {
    const since = cursorOf(call.request, call.query) ?? 0;
    return withRun(call, (runs, { id }) => runEvents(runs, id, since));
  },
});

const answer = route({
  method: "POST",
  path: "/runs/:id/respond",
  name: "respondToRun",
  summary: "Answer a run's permission_request or question",
  body: z.union(answerForms, "give {request_id, decision} or {request_id, answer}"),
  reply: done,
  async handle(call) {
    const client = await withRun(call, (runs, { id }) => runs.connect(id));
    if (!client) throw notWaiting(call.body.request_id);
    await respond(client, call.body).finally(() => client.send("close"));
    return DONE;
  },
});

const stop = route({
  method: "POST",
  path: "/runs/:id/stop",
  name: "stopRun",
  summary: "Stop a run. Its work is kept",
  reply: run,
  handle: (call) => withRun(call, async (runs, { id }) => describe(await runs.stop(id))),
});

const resume = route({
  method: "POST",
  path: "/runs/:id/resume",
  name: "resumeRun",
  summary: "Carry on with a run that has ended",
  body: z.strictObject({ text: prompt.optional().describe("What else to do. A run that is done needs it") }),
  reply: run,
  handle: (call) => withRun(call, async (runs, { id }) => describe(await runs.resume(id, call.body.text))),
});

const apply = route({
  method: "POST",
  path: "/runs/:id/apply",
  name: "applyRun",
  summary: "Bring a run's work into its project. A conflict changes nothing",
  reply: z.object({ applied: z.enum(["commits", "patch", "nothing"]) }),
  handle: (call) => withRun(call, async (runs, { id }) => ({ applied: await runs.apply(id) })),
});

const trigger = route({
  method: "POST",
  path: "/runs/jobs/:job/trigger",
  name: "triggerJob",
  summary: "Start a job now. The job's own token will do, and the body is ignored",
  access: "own",
  status: 201,
  reply: z.object({ id: z.string().describe("The run's") }),
  async handle(call) {
    const { id: name, token, host } = call;
    const permitted = token === undefined ? undefined : (await host.runs()).jobOfToken(name, token);
    if (token !== undefined && !permitted) throw BAD_TOKEN;
    const runs = await deskOf(call);
    const job = permitted ?? findJob(runs, name);
    const { run: id, started } = await job.trigger();
    if (!started) throw new Refusal(409, `The job ${name} is still at work, as run ${id}.`);
    return { id };
  },
});

function findJob(runs: RunDesk, name: string): ReturnType<RunDesk["job"]> {
  try {
    return runs.job(name);
  } catch (error) {
    throw error instanceof Failure ? new Refusal(404, error.message, error.problem) : error;
  }
}

export const runRoutes: Route[] = [start, list, show, remove, events, answer, stop, resume, apply, trigger];
