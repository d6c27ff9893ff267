import { join } from "node:path";
import { prepareCall } from "../../agent/call.ts";
import { authorize } from "../../agent/pipeline.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Config } from "../../config/config.ts";
import { valueAt } from "../../config/merge.ts";
import { statOf } from "../../platform/disk.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Touched } from "../checkpoints/changes.ts";
import { acceptedChecks } from "../lessons/lessons.ts";
import { willSandbox } from "../sandbox/state.ts";
import { type OwnRun, standsAlone, type Watch } from "../test-guard/watch.ts";
import { type Check, projectChecks } from "./detect.ts";

/** The project's checks, and those that the user has accepted as lessons. */
export function checksFor(config: Config): Check[] {
  const checks = projectChecks(config.root, config.settings.guardrails.checks);
  const learned = acceptedChecks(config).filter((one) => !checks.some(({ command }) => plain(command) === plain(one)));
  return [...checks, ...learned.map((command) => ({ command }))];
}

/** One spelling for commands that run the same tests. */
function plain(command: string): string {
  return command
    .trim()
    .replace(/ +(?:-q|-v+|--quiet|--verbose|--no-fail-fast|2>&1)(?= |$)/g, "")
    .replace(/^(?:\.?venv\/bin\/)?(?:python3? -m )?/, "")
    .replace(/^(npm|pnpm|yarn) run /, "$1 ");
}

/** The agent's own run of this whole check, if nothing can have changed since. */
export function ownRun({ command }: Check, watch: Watch, root: string, touched: Touched[]): OwnRun | undefined {
  const isSame = (run: OwnRun): boolean => standsAlone(run.command) && plain(run.command) === plain(command);
  const own = watch.runs.findLast((run) => run.at === watch.changes && run.cwd === root && isSame(run));
  if (!own) return undefined;
  // A linter that fixes, a process left running or the user can change files without a call that counts as an edit.
  const isNewer = ({ path, unclaimed }: Touched): boolean =>
    (statOf(join(root, path))?.ctimeMs ?? (unclaimed ? Infinity : 0)) > own.endedAt;
  return touched.some(isNewer) ? undefined : own;
}

/** Whether the project's own code may run without the user's say. */
export async function isSafeToCheck(runtime: Runtime): Promise<boolean> {
  return runtime.config.trusted && (await willSandbox(runtime));
}

/** Throws a `Failure` unless the check may run. In a folder that is not trusted, a setting alone does not allow it. */
export async function permit(turn: Turn, command: string): Promise<void> {
  const { runtime } = turn.agent;
  const { trusted, launch } = runtime.config;
  // A background run verifies by default, so there the override is not the user asking.
  const asked = !launch.run && (trusted || valueAt(launch.overrides, ["guardrails", "enabled"]) === true);
  if (!asked && !(await isSafeToCheck(runtime))) await authorizeCheck(turn, command);
}

/** Gives a check the permission that the model's own command would need. */
export async function authorizeCheck(turn: Turn, command: string): Promise<void> {
  const input = { command, description: "Run the project's check" };
  const call = await prepareCall(turn.agent, { type: "call", id: crypto.randomUUID(), name: "Bash", input });
  await authorize(turn, call, call.access);
  if (call.input.command !== command) throw new Failure("Another command was approved.");
}
