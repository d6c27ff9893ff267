import { askApproval } from "../../agent/pipeline.ts";
import { type Call, Denied } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Verdict } from "../../permissions/judge.ts";
import type { Access } from "../../protocol/call.ts";
import type { Permission, PermissionAnswer } from "../../protocol/interaction.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { toProblem } from "../../protocol/problem.ts";
import { quote } from "../../workspace/shell/quote.ts";
import { dialogFor } from "./dialog.ts";
import { grants } from "./grants.ts";
import { enterMode, modeMemory } from "./mode.ts";
import { noteRefusal, stoppedTurns } from "./refusals.ts";
import { saveRules } from "./saved.ts";
import { applyUpdates } from "./updates.ts";

export interface Doubted extends Verdict {
  /** Deny the call if nobody has answered in this time. */
  waitMs?: number;
}

/** Throws `Denied` unless the call is approved. Returns the input to run it with, if the answer changed that. */
export async function askUser(
  call: Call,
  access: Access[],
  verdict: Doubted,
  turn: Turn,
): Promise<JsonObject | undefined> {
  const { runtime } = turn.agent;
  if (runtime.status.mode === "dontAsk") throw unapproved(verdict, "The mode is dontAsk, so nobody is asked.");

  const permission = await dialogFor(call, access, verdict, turn.agent);
  const answer = await answerInTime(turn, permission, verdict);
  if (answer.decision === "deny") {
    noteRefusal(runtime, verdict);
    throw refusal(turn, answer, unapproved(verdict, "Nobody is here to approve it."));
  }
  if (answer.decision === "always" && permission.always) applyAlways(turn, permission.always);
  await applyUpdates(turn.agent, answer.updates);
  call.amended = permission.amendable && answer.amended;
  return answer.input && withOriginals(answer.input, permission.input, call.input);
}

/** What a denial tells the model. One that says nothing of what to do instead also ends the turn. */
export function refusal(turn: Turn, { feedback, verbatim, interrupt }: PermissionAnswer, unattended: Denied): Denied {
  const attended = turn.agent.runtime.attends("permission");
  if (interrupt || (attended && !feedback)) {
    turn.finished = true;
    stoppedTurns.add(turn);
  }
  if (feedback) return new Denied(verbatim ? feedback : `The user denied this call, and said: ${feedback}`);
  return attended ? new Denied("The user denied this call. Wait for what they say next.") : unattended;
}

function unapproved({ reason, rules, editsOnly }: Verdict, circumstance: string): Denied {
  const quoted = rules.map(quote).join(" ");
  const flags = `--allowedTools ${quoted}${editsOnly ? ", or --mode acceptEdits" : ""}`;
  return new Denied(`The call needs approval because ${reason}. ${circumstance}`, {
    fix: rules.length > 0 ? `The user can allow it with ${flags}.` : undefined,
  });
}

async function answerInTime(
  turn: Turn,
  permission: Permission,
  { waitMs, reason }: Doubted,
): Promise<PermissionAnswer> {
  if (!waitMs) return askApproval(turn, permission);
  const timeout = AbortSignal.timeout(waitMs);
  try {
    const signal = AbortSignal.any([turn.signal, timeout]);
    return await askApproval(turn, { ...permission, deadline: Date.now() + waitMs }, signal);
  } catch (error) {
    if (!timeout.aborted || turn.signal.aborted) throw error;
    throw new Denied(`The call needs approval because ${reason}. The user did not answer in time.`, {
      fix: "Carry on without it, and say at the end what is left undone.",
    });
  }
}

function applyAlways({ agent }: Turn, { rules, acceptEdits }: NonNullable<Permission["always"]>): void {
  const { runtime } = agent;
  if (acceptEdits) {
    const before = runtime.status.mode;
    enterMode(agent, "acceptEdits");
    runtime.use(modeMemory).beforeAlways = before;
    return;
  }
  const keepForSession = (): void => {
    for (const rule of rules) grants(runtime).addForSession("allow", rule);
  };
  try {
    if (runtime.config.launch.restricted) keepForSession();
    else saveRules(runtime, "allow", rules);
  } catch (error) {
    runtime.notify("warning", `The rule could not be saved, so it holds for this session: ${toProblem(error).message}`);
    keepForSession();
  }
}

/** A program may hand back the input that it was shown. What it left alone keeps the secrets that it never saw. */
function withOriginals(answered: JsonObject, shown: JsonObject, original: JsonObject): JsonObject | undefined {
  if (Bun.deepEquals(answered, shown)) return undefined;
  return Object.fromEntries(
    Object.entries(answered).map(([key, value]) => [key, Bun.deepEquals(value, shown[key]) ? original[key] : value]),
  );
}
