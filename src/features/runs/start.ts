import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Config } from "../../config/config.ts";
import { loadConfig } from "../../config/load.ts";
import { mergeValues } from "../../config/merge.ts";
import { canonicalPath } from "../../platform/disk.ts";
import { projectGit } from "../../platform/git.ts";
import { projectKey } from "../../platform/paths.ts";
import { SELF } from "../../platform/self.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Launch } from "../../protocol/launch.ts";
import { NO_SPEND } from "../../protocol/usage.ts";
import { snapshotCommit } from "../../workspace/commits.ts";
import { addWorktree, headCommit, placeIn } from "../../workspace/worktrees.ts";
import { type Run, runFile, runsFolder, saveRun } from "./record.ts";

export interface RunRequest {
  /** The first prompt. It may be a slash command. */
  task: string;
  label?: string;
  /** The commit to start from. Without one, the checkout as it is, uncommitted files and all. */
  base?: string;
  /** Settings for this run, keyed as in `config.toml`. They beat what `[background]` says, or set its keys. */
  overrides?: JsonObject;
  /** The model where neither `overrides` nor `[background]` names one. */
  model?: string;
  /** The questions that it waits for an answer to. Approvals and the model's own questions, unless this says. */
  attends?: Launch["attends"];
  /** What to send when the run is resumed, where "carry on" will not do. */
  resumePrompt?: string;
  /** Gives the run a saved session to continue, in the place that it will work in. */
  adopt?(place: { root: string; cwd: string }): { sessionId?: string; prompt: string };
}

/** The parts of a command line that hold for the runs that it starts. */
const INHERITED = [
  ...["betas", "systemPrompt", "appendSystemPrompt", "tools", "bare", "safeMode", "restricted", "pluginDirs", "skills"],
  ...["agent", "agents", "trust", "allowBypass", "settings", "managedSettings", "settingSources", "debug", "title"],
  ...["mcpServers", "strictMcpConfig"],
];

/** Makes the run's worktree and starts its worker, which outlives this process. */
export async function startRun(config: Pick<Config, "launch" | "root" | "cwd">, request: RunRequest): Promise<Run> {
  const { root, cwd } = config;
  const { trust } = config.launch;
  const { task, label, resumePrompt, attends = ["permission", "select"] } = request;
  const id = crypto.randomUUID().slice(0, 8);
  const inherited = Object.fromEntries(Object.entries(config.launch).filter(([key]) => INHERITED.includes(key)));
  const wanted = mergeValues(config.launch.overrides, request.overrides ?? {});
  const asked: Launch = { ...inherited, cwd, frontend: "print", attends, overrides: wanted, run: id };
  const given = await loadConfig(asked);
  const overrides = mergeValues(
    mergeValues(config.launch.overrides, settingsOf(given, request)),
    request.overrides ?? {},
  );
  // Whatever is wrong with them is said here, and not in a log.
  const { background: limits, notify } = (await loadConfig({ ...asked, overrides })).settings;

  const head = request.base ?? (await headCommit(root));
  const base = request.base ?? (await snapshotCommit(root, "Uncommitted changes that the run started from", trust));
  const worktree = await addWorktree({
    root,
    trust,
    base,
    path: join(projectFolder(root), id),
    branch: `chanto/run/${id}`,
  });
  const place = placeIn(worktree.path, config);
  const { sessionId, prompt: next = task } = request.adopt?.(place) ?? {};
  const launch = { ...asked, overrides, cwd: place.cwd };
  const now = Date.now();
  const fromBranch = await projectGit(root, ["branch", "--show-current"]).then((name) => name.trim() || undefined);
  const run = { id, task, label, worktree, head, fromBranch, launch, limits, notify, sessionId, next, resumePrompt };
  return launchWorker({ ...run, state: "queued", created: now, launched: now, workedMs: 0, spend: NO_SPEND });
}

/** What `[background]` means in a session's own settings. */
function settingsOf({ settings }: Config, request: RunRequest): JsonObject {
  const { mode, model = request.model, sandbox, verify, max_cost_usd } = settings.background;
  // Asking for the sandbox in so many words would refuse every command on a machine that has none.
  const isUsual = sandbox && settings.sandbox.enabled && mode !== "bypassPermissions";
  const limits = { guardrails: { enabled: verify }, spend: { session_usd: max_cost_usd } };
  return { mode, ...limits, ...(model && { model }), ...(!isUsual && { sandbox: { enabled: sandbox } }) };
}

/** Holds a project's worktrees, and says whose they are. */
function projectFolder(root: string): string {
  const folder = join(runsFolder(), "worktrees", projectKey(root));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, "project"), root);
  return canonicalPath(folder);
}

export function launchWorker(before: Run): Run {
  const { id } = before;
  const fresh = {
    pid: undefined,
    ended: undefined,
    problem: undefined,
    question: undefined,
    verdict: undefined,
    checks: undefined,
  };
  const run = saveRun({ ...before, ...fresh, state: "queued", launched: Date.now() });
  rmSync(runFile(id, "stop"), { force: true });
  const log = openSync(runFile(id, "worker.log"), "a", 0o600);
  try {
    const cwd = dirname(runFile(id, "run.json"));
    const env = { ...process.env, ...(process.env.CHANTO_HOME && { CHANTO_HOME: dirname(runsFolder()) }) };
    Bun.spawn([...SELF, "--run-worker", id], { cwd, env, stdio: ["ignore", log, log], detached: true }).unref();
  } finally {
    closeSync(log);
  }
  return run;
}
