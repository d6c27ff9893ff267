import { headingOf, redactDeep } from "../../agent/pipeline.ts";
import { type Call, Denied } from "../../agent/policy.ts";
import { namesOf } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import { judge, type Verdict } from "../../permissions/judge.ts";
import type { Access } from "../../protocol/call.ts";
import { problemText } from "../../protocol/problem.ts";
import { runsSandboxedUnasked } from "../sandbox/state.ts";
import { judgedPlaces } from "./moved.ts";
import { dangerousCalls, stoppedTurns } from "./refusals.ts";
import { situationOf } from "./situation.ts";

/** A host that needs no look-up, so that whoever approved its URL has seen where it leads. */
const LITERAL_HOST = /^(?:localhost|[\d.]+|\[.*\])$/;

/** The calls that the user has approved. */
const approved = new WeakSet<Call>();

/** Throws `Denied` unless the rules, auto mode or the user let `access` go ahead. */
export async function authorize(call: Call, access: Access[], turn: Turn): Promise<void> {
  try {
    await decide(call, access, turn);
  } catch (error) {
    if (error instanceof Denied) {
      const { agent } = turn;
      const { name, callId } = headingOf(agent, call);
      const reason = agent.redact(problemText(error.problem));
      const input = redactDeep(agent, call.input);
      await agent.announce("PermissionDenied", { tool_name: name, tool_input: input, tool_use_id: callId, reason });
    }
    throw error;
  }
}

async function decide(call: Call, access: Access[], turn: Turn): Promise<void> {
  if (stoppedTurns.has(turn)) throw new Denied("The call was not run: the user stopped the turn.");
  const verdict = await weigh(call, access, turn);
  if (verdict.decision === "allow") turn.agent.use(dangerousCalls).inARow = 0;
  if (verdict.decision === "allow" || (approved.has(call) && fetchesWhatWasShown(call, access))) return;

  const { mode } = turn.agent.runtime.status;
  if (
    runsSandboxedUnasked(turn.agent.runtime) &&
    (await (await import("./auto.ts")).isHarmlessInSandbox(access, verdict, turn))
  )
    return;
  const objection =
    mode === "auto"
      ? await (await import("./auto.ts")).review(call, access, verdict, turn)
      : { reason: verdict.reason };
  if (objection === undefined) return;

  const { askUser } = await import("./approval.ts");
  const input = await askUser(call, access, { ...verdict, ...objection }, turn);
  approved.add(call);
  // Access that came to light while running is past changing.
  if (input === undefined || access !== call.access) return;
  await call.revise(input);
  await weigh(call, call.access, turn);
}

/** Throws `Denied` for a call that nothing may approve. */
async function weigh(call: Call, access: Access[], turn: Turn): Promise<Verdict> {
  const { tool, label } = call;
  const names = namesOf(tool);
  // A hook has seen the call, but not what comes to light later.
  const advice = access === call.access ? call.advice : undefined;
  const situation = situationOf(turn);
  const verdict = await judge({ names, label: tool.subject?.(call.input) ?? label, access, advice }, situation);
  if (verdict.decision === "deny") {
    const fix =
      situation.mode === "plan" ? "Keep to reading, and finish the plan." : "Do not look for a way around this.";
    throw new Denied(`The call was denied because ${verdict.reason}.`, { fix });
  }
  judgedPlaces.set(call, verdict.places);
  return verdict;
}

function fetchesWhatWasShown(call: Call, access: Access[]): boolean {
  const urlOf = (one: Access | undefined): URL | null => (one?.kind === "fetch" ? URL.parse(one.url) : null);
  const shown = urlOf(call.access[0]);
  return shown !== null && LITERAL_HOST.test(shown.hostname) && access.every((one) => urlOf(one)?.host === shown.host);
}
