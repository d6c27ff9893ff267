import { mkdtempDisposableSync } from "node:fs";
import { join } from "node:path";
import { authorize } from "../../agent/pipeline.ts";
import type { Call } from "../../agent/policy.ts";
import { Turn } from "../../agent/turn.ts";
import { workingFolder } from "../../platform/working-folder.ts";
import type { Access } from "../../protocol/call.ts";
import { Failure } from "../../protocol/problem.ts";
import { bashTool } from "../../tools/bash.ts";
import { authorizeCheck, isSafeToCheck } from "../verify/checks.ts";
import type { Check } from "../verify/detect.ts";
import { withBaseline } from "../verify/report.ts";
import { type CheckRun, runCheck } from "../verify/run.ts";
import { type Contract, contractFiles } from "./criteria.ts";
import { current } from "./current.ts";
import { writeFile } from "./files.ts";
import type { Lead } from "./lead.ts";
import { passes } from "./record.ts";
import { contractView } from "./views.ts";

const CALL_ID = "criterion-";

/** Puts each criterion to the hooks and rules that a Bash call meets. Where they would ask, it asks once for all. */
export async function permit(lead: Lead, contract: Contract): Promise<void> {
  const { agent, context } = lead;
  const state = agent.runtime.use(current);
  let consent: boolean | undefined;
  state.approve = async ({ callId }) => {
    if (!callId.startsWith(CALL_ID) || !lead.attended) return undefined;
    const title = "Run these criteria once, to see where they stand?";
    consent ??= await context.ask({ kind: "confirm", title, view: contractView(contract), unattended: false });
    if (!consent) context.turn.interrupt();
    return { decision: consent ? "allow" : "deny" };
  };
  const turn = turnOf(lead);
  try {
    for (const { id, check: command } of contract.criteria) {
      const input = { command };
      const { root: cwd } = agent.runtime.config;
      const access = (await bashTool.access(input, agent)).map((one) => ({ ...one, cwd }) as Access);
      const revise = async ({ command: revised }: Call["input"]): Promise<void> => {
        if (revised !== command) throw new Failure(`A hook rewrote the criterion ${id}, which must run as written.`);
      };
      const call: Call = { id: CALL_ID + id, tool: bashTool, input, access, label: command, revise };
      for (const policy of agent.policies) await policy.beforeCall?.(call, turn);
      await authorize(turn, call, access);
    }
  } finally {
    state.approve = undefined;
  }
}

/** The project's checks are its own code. Throws a `Failure` unless they may run. */
export async function permitChecks(lead: Lead, checks: readonly Check[]): Promise<void> {
  if (checks.length === 0 || (await isSafeToCheck(lead.agent.runtime))) return;
  for (const { command } of checks) await authorizeCheck(turnOf(lead), command);
}

function turnOf({ agent, context, signal }: Lead): Turn {
  return context.turn.agent === agent ? context.turn : Object.assign(new Turn(agent), { signal });
}

/** The criteria get a fresh copy of their files, in the one part of Chanto's home that the sandbox may read. */
export async function runCriteria(lead: Lead, contract: Contract): Promise<CheckRun[]> {
  using temporary = mkdtempDisposableSync(join(workingFolder("shell"), "goal-"));
  const folder = temporary.path;
  for (const [name, text] of Object.entries(contractFiles(contract))) writeFile(join(folder, name), text);
  const env = { CHANTO_GOAL_DIR: folder, CHANTO_PROJECT_ROOT: lead.agent.runtime.config.root };
  const commands = contract.criteria.map(({ check }) => ({ command: check }));
  return await runChecks(lead, commands, { env });
}

export async function runChecks(
  lead: Lead,
  checks: readonly Check[],
  options: { cwd?: string; env?: Record<string, string> } = {},
): Promise<CheckRun[]> {
  const runs: CheckRun[] = [];
  for (const { command, counts } of checks) {
    using _ = lead.activity(`Checking: ${command}`);
    runs.push(await runCheck(lead.agent, command, { ...options, counts, signal: lead.signal }));
  }
  return runs;
}

/** The project's checks that do worse than before. One that failed already may fail in the same tests. */
export function regressions(before: readonly CheckRun[] = [], after: readonly CheckRun[] = []): CheckRun[] {
  return after.filter((run, index) => {
    const old = before[index];
    if (passes(run)) return false;
    if (old?.status !== run.status) return true;
    return run.status === "failed" && !withBaseline({ ...run, name: run.command }, old).onlyOld;
  });
}
