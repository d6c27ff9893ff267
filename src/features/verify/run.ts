import type { Agent } from "../../agent/agent.ts";
import { clipMiddle, printable } from "../../platform/text.ts";
import type { CheckOutcome } from "../../protocol/turn.ts";
import { runCommand } from "../../tools/shell/shells.ts";
import { quote } from "../../workspace/shell/quote.ts";
import { tally } from "../test-guard/tally.ts";

export interface CheckRun extends CheckOutcome {
  exitCode: number;
  /** Redacted, and short enough to show to a model. */
  output: string;
}

export interface CheckOptions {
  /** The project's root unless given. */
  cwd?: string;
  env?: Record<string, string>;
  /** `guardrails.timeout_secs` unless given. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Output without a count of tests means that none ran. */
  counts?: boolean;
}

const READ_BYTES = 4_000_000;
const SHOWN_BYTES = 6000;
/** These always count their tests, so silence means that something ended the run early. */
const ALWAYS_COUNTS = /^(?:cargo test|go test|bun test|(?:\S+ -m )?(?:pytest|unittest))\b[^|;&>]*$/;
/** How pytest and unittest say that they found no test, and how the others do. */
const NO_TESTS_EXITS = [0, 1, 5];

/** Runs one check in the sandbox, asking nobody. Throws if `signal` aborts. */
export async function runCheck(agent: Agent, command: string, options: CheckOptions = {}): Promise<CheckRun> {
  const { cwd, env, signal, timeoutMs = agent.settings.guardrails.timeout_secs * 1000 } = options;
  // With CI set, runners neither watch for changes nor write missing snapshots.
  const exports = Object.entries({ CI: "true", ...env }).map(([name, value]) => `${name}=${quote(value)}`);
  const started = performance.now();
  const script = `export ${exports.join(" ")}\nset -o pipefail\n${command}`;
  const { exitCode, killed, output } = await runCommand(agent, script, {
    cwd,
    timeoutMs,
    signal,
    maxBytes: READ_BYTES,
  });
  signal?.throwIfAborted();
  const run = readRun(command, exitCode, output, Math.round(performance.now() - started), options.counts);
  return killed ? { ...run, status: "timed-out" } : run;
}

/** Judges a finished command. A failure in its output counts even where the exit code hides it. */
export function readRun(
  command: string,
  exitCode: number,
  raw: string,
  durationMs: number,
  counts = ALWAYS_COUNTS.test(command),
): CheckRun {
  const output = printable(raw).trim();
  const { failing, ranTests = exitCode === 0 && counts ? false : undefined } = tally(output);
  const failed = exitCode !== 0 || failing.length > 0;
  const empty =
    ranTests === false && NO_TESTS_EXITS.includes(exitCode) && !/^ *[1-9]\d* (?:errors?|fail)/m.test(output);
  const status = empty ? "no-tests" : failed ? "failed" : "passed";
  return { command, status, failing, durationMs, exitCode, output: clipMiddle(output, SHOWN_BYTES) };
}
