import type { Agent } from "../../agent/agent.ts";
import { Stopped } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { oneLine } from "../../platform/text.ts";
import { toProblem } from "../../protocol/problem.ts";
import { missedACommand, type Touched, touchedLately } from "../checkpoints/changes.ts";
import { addGateFailure } from "../lessons/lessons.ts";
import { listed, restoreThem, weakenedAmong } from "../test-guard/findings.ts";
import { type Watch, watchOf } from "../test-guard/watch.ts";
import type { Finding } from "../test-guard/weakened.ts";
import { runBaseline } from "./baseline.ts";
import { checksFor, ownRun, permit } from "./checks.ts";
import type { Check } from "./detect.ts";
import { narrowed, noteSuiteTime, relatedTests } from "./related.ts";
import { type Evidence, feedbackOn, shortfall, verdictOn, withBaseline } from "./report.ts";
import { type CheckRun, readRun, runCheck } from "./run.ts";
import { standIns } from "./stand-ins.ts";

/** Tests that an earlier prompt left weakened, as they were before. No later answer may rest on them either. */
const UNSETTLED = "weakened-tests";

const gates = new WeakMap<Watch, Gate>();

export function gateOf(agent: Agent): Gate {
  return gates.getOrInsertComputed(watchOf(agent), (watch) => new Gate(agent, watch));
}

function isUnclaimed({ path }: Finding, touched: Touched[]): boolean {
  return touched.some((one) => one.unclaimed && one.path === path);
}

/** Stands between the answers to one prompt and "done". */
class Gate {
  private attempts = 0;
  private reviewed = false;
  /** Whether the one push for what the agent may not be to blame for has been given. */
  private pushed = false;
  private readonly shown = new Set<string>();
  private readonly answered = new Map<string, boolean>();
  private readonly permits = new Map<string, Promise<void>>();
  private readonly baselines = new Map<string, Promise<CheckRun | undefined>>();
  private last?: { calls: number; runs: Evidence[]; objections: string[] };

  constructor(
    private readonly agent: Agent,
    private readonly watch: Watch,
  ) {}

  /** Resolves to what the model must deal with, or sets the turn's verdict. */
  async review(turn: Turn): Promise<string | undefined> {
    const { agent, watch } = this;
    const { oracle, max_attempts } = agent.settings.guardrails;
    const touched = watch.active ? await touchedLately(agent, true) : [];
    if (oracle && !this.reviewed && touched.length > 0) {
      this.reviewed = true;
      const faults = await (await import("./oracle.ts")).oracleReview(turn, touched, watch.request);
      if (faults) {
        agent.runtime.notify("info", `Sent back with the oracle's review: ${oneLine(faults, 200)}`);
        return `A reviewer read your diff. Fix what is really wrong, then answer again.\n\n${faults}`;
      }
    }

    // An answer that only repeats itself need not wait for the same failure.
    const isRepeat = this.last?.calls === turn.toolCalls && this.last.runs.some(({ status }) => status !== "passed");
    if (!this.last || !isRepeat) this.last = { calls: turn.toolCalls, ...(await this.runChecks(turn, touched)) };
    const { runs, objections } = this.last;
    // Looked at last, as a check can itself rewrite a test.
    const latest = watch.active ? await touchedLately(agent, true) : [];
    const findings = await this.unsettled(turn, latest);
    // The model is never told to put back what may be the user's change.
    const blamed = findings.filter((finding) => !isUnclaimed(finding, latest));

    const unmet = runs.filter(({ status }) => status !== "passed");
    const broken = unmet.filter(({ status, onlyOld }) => status === "failed" && !onlyOld);
    if (this.attempts === 0) for (const { name } of broken) await addGateFailure(agent, name);
    const isWorthAPush = blamed.length + broken.length > 0 || (unmet.length > 0 && !this.pushed);
    const weakened = findings
      .slice(0, 1)
      .map(({ text }) => `tests were changed (${text}${findings.length > 1 ? ", …" : ""})`);
    if (++this.attempts >= max_attempts || !isWorthAPush) {
      turn.verdict = verdictOn(runs, [...weakened, ...objections]);
      return undefined;
    }

    this.pushed ||= unmet.length > broken.length;
    const why = [...weakened, ...unmet.map(shortfall)].join("; ");
    agent.runtime.notify("info", `Sent back, attempt ${this.attempts} of ${max_attempts}: ${why}`);
    const parts = [...(blamed.length > 0 ? [restoreThem(blamed)] : []), ...unmet.map(feedbackOn)];
    return `Your answer did not pass verification.\n\n${parts.join("\n\n")}`;
  }

  /** The weakened tests that the user has not agreed to. They are asked about those that the model stands by. */
  private async unsettled({ signal }: Turn, touched: Touched[]): Promise<Finding[]> {
    const { agent, answered, shown } = this;
    const carried = agent.state<Touched[]>(UNSETTLED) ?? [];
    const all = [...carried, ...touched.filter(({ path }) => !carried.some((one) => one.path === path))];
    const found = await weakenedAmong(agent, all, this.watch.request);
    const isKnown = ({ text, path }: Finding): boolean => shown.has(text) || carried.some((one) => one.path === path);
    const open = found.filter(
      (finding) => (isKnown(finding) || isUnclaimed(finding, touched)) && !answered.has(finding.text),
    );
    if (open.length > 0) {
      const view = { kind: "text", text: listed(open) } as const;
      const title = "The answer rests on these changes to tests. Accept them?";
      const accepted = await agent.runtime.ask({ kind: "confirm", title, view, unattended: false }, signal);
      for (const { text } of open) answered.set(text, accepted);
    }
    for (const { text } of found) shown.add(text);

    const findings = found.filter(({ text }) => !answered.get(text));
    const paths = new Set(findings.map(({ path }) => path));
    if (paths.size + carried.length > 0)
      agent.setState(
        UNSETTLED,
        all.filter(({ path }) => paths.has(path)),
      );
    return findings;
  }

  private async runChecks(turn: Turn, touched: Touched[]): Promise<{ runs: Evidence[]; objections: string[] }> {
    const checks = checksFor(this.agent.runtime.config);
    const runs: Evidence[] = [];
    const objections = checks.length === 0 ? ["no checks were found (set guardrails.checks)"] : [];
    if (this.watch.active && this.agent.settings.guardrails.protect_tests && missedACommand(this.agent))
      objections.push(
        "without snapshots, changes to tests cannot be seen (raise the history limits, or turn off guardrails.protect_tests)",
      );
    objections.push(
      ...(await standIns(
        this.agent,
        checks.map(({ command }) => command),
      )),
    );
    for (const check of checks) {
      const name = oneLine(this.agent.redact(check.command), 80);
      try {
        runs.push(await this.evidenceFor(turn, check, name, touched));
      } catch (error) {
        if (turn.signal.aborted || error instanceof Stopped) throw error;
        objections.push(`${name} did not run: ${oneLine(toProblem(error).message, 200)}`);
      } finally {
        this.agent.emit({ type: "activity", text: null });
      }
    }
    return { runs, objections };
  }

  private async evidenceFor(turn: Turn, check: Check, name: string, touched: Touched[]): Promise<Evidence> {
    const { agent } = this;
    const { config, status } = agent.runtime;
    const { root } = config;
    const own = status.jobs.length === 0 ? ownRun(check, this.watch, root, touched) : undefined;
    const seen = own && readRun(check.command, own.exitCode, own.output, own.durationMs, check.counts);
    if (seen?.status === "passed") return { ...seen, name };

    await this.permits.getOrInsertComputed(check.command, (command) => permit(turn, command));
    agent.emit({ type: "activity", text: `Verifying with ${name}` });
    const options = { signal: turn.signal, counts: check.counts };
    const paths = touched.map(({ path }) => path);
    let tests = agent.settings.guardrails.scope === "related" ? await relatedTests(check, root, paths) : undefined;
    let run = tests && (await runCheck(agent, narrowed(check, tests), options));
    if (!run || run.status === "no-tests") {
      tests = undefined;
      run = await runCheck(agent, check.command, options);
      if (run.status === "passed") await noteSuiteTime(root, check, run.durationMs);
    }
    const evidence = { ...run, name, related: tests?.length };
    if (run.status !== "failed") return evidence;
    if (!this.watch.active) return withBaseline(evidence, run);

    agent.emit({ type: "activity", text: `Running ${name} on the code as it was` });
    const baseline = this.baselines.getOrInsertComputed(run.command, () => runBaseline(turn, check, tests));
    return withBaseline(evidence, await baseline);
  }
}
