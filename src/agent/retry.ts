import { waitFor } from "../platform/process.ts";
import type { Model, ModelFailure, ModelFailureKind } from "../protocol/model.ts";
import { currentModel, ModelError } from "./attempt.ts";
import type { Turn } from "./turn.ts";

/** How often each kind of failure is tried again, and whether another model might do better. */
const RECOVERY: Record<ModelFailureKind, { retries: number; fallBack: boolean }> = {
  unreachable: { retries: 5, fallBack: true },
  timeout: { retries: 2, fallBack: true },
  cut: { retries: 3, fallBack: true },
  server: { retries: 5, fallBack: true },
  "rate-limit": { retries: 8, fallBack: true },
  slip: { retries: 2, fallBack: false },
  quota: { retries: 0, fallBack: true },
  "not-found": { retries: 0, fallBack: true },
  overflow: { retries: 0, fallBack: false },
  rejected: { retries: 0, fallBack: false },
};

/** For a server that has never answered, with nobody there to start it: its address is probably wrong. */
const STRANGER_RETRIES = 3;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 60_000;
const LONGEST_PLAN_LIMIT_MS = 8 * 24 * 3_600_000;

/** Failures that have had their retries. */
const retried = new WeakSet<ModelError>();
const hasAnswered = new WeakSet<Model>();

/** Runs `send` until it succeeds, waiting between tries and moving the turn to a fallback model where that helps. */
export async function withRetries<Result>(turn: Turn, send: (model: Model) => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    const model = currentModel(turn);
    try {
      const result = await send(model);
      hasAnswered.add(model);
      return result;
    } catch (error) {
      if (!(error instanceof ModelError) || turn.signal.aborted) throw error;
      const failure = error.problem;
      const fallback = fallbackFor(turn, model, failure);
      const waitMs = retried.has(error) ? undefined : retryWait(turn, model, failure, attempt);

      if (waitMs !== undefined) {
        await pause(turn, failure, attempt, waitMs);
      } else if (fallback) {
        turn.agent.emit({ type: "retry", failure, attempt, waitMs: 0 });
        turn.agent.runtime.notify("warning", `${failure.message} Using ${fallback.spec} for this turn.`);
        turn.model = fallback;
        attempt = 0;
      } else if (await waitsOutLimit(turn, failure)) {
        await pause(turn, failure, attempt, failure.retryAfterMs ?? 0);
      } else {
        throw error;
      }
    }
  }
}

/** Retries one request of a longer job on the same model. A `withRetries` around the job may still fall back. */
export async function retryOn<Result>(turn: Turn, model: Model, send: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof ModelError) || turn.signal.aborted) throw error;
      const waitMs = retryWait(turn, model, error.problem, attempt);
      retried.add(error);
      if (waitMs === undefined) throw error;
      await pause(turn, error.problem, attempt, waitMs);
    }
  }
}

function fallbackFor({ agent }: Turn, model: Model, { kind }: ModelFailure): Model | undefined {
  const { fallbacks } = agent.choice;
  return RECOVERY[kind].fallBack ? fallbacks[fallbacks.indexOf(model) + 1] : undefined;
}

/** Whether the model is out of service, as opposed to refusing this one request. */
export function isOutage(error: unknown): boolean {
  return error instanceof ModelError && RECOVERY[error.problem.kind].fallBack;
}

function retriesAllowed(turn: Turn, model: Model, failure: ModelFailure): number {
  const { retries } = RECOVERY[failure.kind];
  // A short rate limit passes by itself; anything else gets one more try before the fallback takes over.
  if (failure.kind !== "rate-limit" && fallbackFor(turn, model, failure)) return Math.min(retries, 1);
  const mayComeBack = hasAnswered.has(model) || turn.agent.runtime.attends("confirm");
  return failure.kind === "unreachable" && !mayComeBack ? STRANGER_RETRIES : retries;
}

function retryWait(turn: Turn, model: Model, failure: ModelFailure, attempt: number): number | undefined {
  const allowed = retriesAllowed(turn, model, failure);
  const backoff = Math.min(FIRST_WAIT_MS * 3 ** (attempt - 1), LONGEST_WAIT_MS / 2) * (0.9 + Math.random() / 5);
  const waitMs = Math.round(failure.retryAfterMs ?? backoff);
  return attempt <= allowed && waitMs <= LONGEST_WAIT_MS ? waitMs : undefined;
}

async function waitsOutLimit({ agent, signal }: Turn, failure: ModelFailure): Promise<boolean> {
  const waitMs = failure.retryAfterMs ?? 0;
  if (failure.kind !== "rate-limit" || waitMs <= LONGEST_WAIT_MS || waitMs > LONGEST_PLAN_LIMIT_MS) return false;
  const title = `${failure.message} Wait until ${new Date(Date.now() + waitMs).toLocaleString()} and carry on?`;
  return (
    agent.settings.resume_after_limit ??
    agent.runtime.ask({ kind: "confirm", title, yes: "Wait", no: "Stop", unattended: false }, signal)
  );
}

async function pause(turn: Turn, failure: ModelFailure, attempt: number, waitMs: number): Promise<void> {
  const skipped = Promise.withResolvers<void>();
  turn.skipWait = skipped.resolve;
  turn.agent.emit({ type: "retry", failure, attempt, waitMs });
  await waitFor(skipped.promise, waitMs, turn.signal);
  turn.signal.throwIfAborted();
}
