import type { Turn } from "../../agent/turn.ts";
import { oneLine } from "../../platform/text.ts";
import { touchedLately } from "../checkpoints/changes.ts";
import { listed, restoreThem, weakenedAmong } from "./findings.ts";
import { checkIn, type OwnRun, type Watch, watchOf } from "./watch.ts";

const MAX_FAILED_BOUNCES = 2;
const ADMITS =
  /(?<!\b(?:no|0|zero|without|never|longer|previously) (?:\w+ )?)\b(?:fail|error|broken)|(?:\bnot|n['’]t) (?:\w+ )?pass/i;
/** The exit code is then another program's, or nobody's. */
const MASKED = /[;|\n]/;
const NOT_RUNNABLE = [126, 127];

/** Why an answer goes back although verification is off, if it does. What is left after that, the user is told. */
export async function review({ agent, text }: Turn): Promise<string | undefined> {
  const { runtime, settings } = agent;
  const watch = watchOf(agent);
  const findings = await weakenedAmong(agent, await touchedLately(agent), watch.request);
  if (findings.length > 0 && watch.bounces.weakened++ === 0) {
    runtime.notify("info", `Sent back, as the answer rests on changed tests:\n${listed(findings)}`);
    return restoreThem(findings);
  }

  const failed = watch.runs.length > 0 ? await standingFailure(watch, settings.guardrails.checks) : undefined;
  const command = oneLine(agent.redact(failed?.command ?? ""), 80);
  // Reporting a failure is an answer, where nothing was to be fixed or the agent has been pressed once.
  const reported = ADMITS.test(text) && (watch.changes === 0 || watch.bounces.failed > 0);
  if (failed && !reported && watch.bounces.failed++ < MAX_FAILED_BOUNCES) {
    runtime.notify("info", `Sent back, as the last run of ${command} failed.`);
    return `Your last run of \`${command}\` failed, and it has not passed since. Fix the cause and run it again, or say plainly that it still fails and why.`;
  }

  if (findings.length > 0)
    runtime.notify("warning", { message: `Existing tests were changed:\n${listed(findings)}`, fix: "See /diff." });
  if (failed && !reported) runtime.notify("warning", `The last run of ${command} failed, whatever the answer says.`);
  return undefined;
}

/** The agent's latest check that failed and was not then seen to pass. */
async function standingFailure({ runs }: Watch, configured: string[]): Promise<OwnRun | undefined> {
  const { tally } = await import("./tally.ts");
  let failures: OwnRun[] = [];
  for (const run of runs) {
    const { failing, ranTests } = tally(run.output);
    const masked = MASKED.test(run.command);
    if (NOT_RUNNABLE.includes(run.exitCode) || ranTests === false) continue;
    if (failing.length > 0 || (!masked && run.exitCode !== 0)) failures.push(run);
    else if (!masked || ranTests) {
      // After an edit any run of the same kind will do. Without one, a narrower run proves nothing.
      const settles = ({ command, at }: OwnRun): boolean =>
        command.startsWith(run.command) ||
        (at < run.at && (ranTests === true || checkIn(command, configured) === checkIn(run.command, configured)));
      failures = failures.filter((failure) => !settles(failure));
    }
  }
  return failures.at(-1);
}
