import { type Call, Denied } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Verdict } from "../../permissions/judge.ts";
import { dangerOf } from "../../permissions/shell/dangerous.ts";
import { isRoutine } from "../../permissions/shell/routine.ts";
import type { Access } from "../../protocol/call.ts";
import { willSandbox } from "../sandbox/state.ts";
import { classify } from "./classifier.ts";
import { grants } from "./grants.ts";
import { dangerousCalls, noteRefusal, resemblesRefused } from "./refusals.ts";

const BLOCKS_BEFORE_ASKING = 3;

/** Why the user must be asked after all. */
export interface Objection {
  /** Completes "because …". */
  reason: string;
  waitMs?: number;
  rules?: string[];
}

/** Answers in the user's place for a call that no rule allows. Throws `Denied` for one that is plainly harmful. */
export async function review(
  call: Call,
  access: Access[],
  verdict: Verdict,
  turn: Turn,
): Promise<Objection | undefined> {
  const { runtime, settings } = turn.agent;
  const { auto_deny_after_secs, auto_mode_rules, fast_path } = settings.permissions;
  const waitMs = auto_deny_after_secs * 1000;
  const dangerous = turn.agent.use(dangerousCalls);

  const danger = verdict.scripts.map((script) => dangerOf(script, runtime.config.root)).find(Boolean);
  if (danger && ++dangerous.inARow < BLOCKS_BEFORE_ASKING)
    throw new Denied(`Auto mode blocked this call because ${danger}.`, { fix: "Find a safer way, or ask the user." });
  dangerous.inARow = 0;
  if (danger) return { reason: `${danger}, and the model keeps trying such calls`, waitMs, rules: [] };
  if (verdict.guarded) return { reason: verdict.reason };

  if (isConfinable(access)) {
    if (settings.sandbox.auto_allow && (await willSandbox(runtime))) return undefined;
    const { workspace } = grants(runtime);
    const mayHurry = fast_path && auto_mode_rules.length === 0 && !resemblesRefused(runtime, verdict);
    if (mayHurry && verdict.scripts.every((script) => isRoutine(script, workspace))) return undefined;
  }

  const reason = await classify(call, access, turn);
  if (reason === undefined) return undefined;
  noteRefusal(runtime, verdict);
  return { reason, waitMs };
}

function isConfinable(access: Access[]): boolean {
  return access.length > 0 && access.every((one) => one.kind === "shell" && !one.unsandboxed);
}

/** Whether the sandbox is reason enough to let a call run. It is not for what a rule, a secret or plain danger guards. */
export async function isHarmlessInSandbox(
  access: Access[],
  verdict: Verdict,
  { agent: { runtime } }: Turn,
): Promise<boolean> {
  const isDangerous = verdict.scripts.some((script) => dangerOf(script, runtime.config.root));
  return !verdict.guarded && !isDangerous && isConfinable(access) && (await willSandbox(runtime));
}
