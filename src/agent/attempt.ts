import type { Model, ModelEvent, ModelFailure, ModelRequest, Reply } from "../protocol/model.ts";
import { Failure } from "../protocol/problem.ts";
import { addSpend, type Setup, spendOf, type Usage } from "../protocol/usage.ts";
import { setupOf } from "./setup.ts";
import type { Turn } from "./turn.ts";

export type Delta = Exclude<ModelEvent, { type: "done" | "failed" | "warning" }>;

/** A model's failure, thrown. */
export class ModelError extends Failure {
  override readonly problem: ModelFailure;

  constructor(failure: ModelFailure) {
    super(failure.message);
    this.problem = failure;
  }
}

export function isOverflow(error: unknown): error is ModelError {
  return error instanceof ModelError && error.problem.kind === "overflow";
}

export function currentModel(turn: Turn): Model {
  const model = turn.model ?? turn.agent.choice.model;
  if (!model) throw new Failure("No model is chosen.", { fix: "Pass one with --model, or run `chanto setup`." });
  return model;
}

/** Sends one request and books its usage. Throws a `ModelError`, an abort, or whatever `onDelta` throws. */
export async function attempt(
  turn: Turn,
  model: Model,
  request: ModelRequest,
  onDelta?: (delta: Delta) => void,
): Promise<Reply> {
  for (const policy of turn.agent.policies) await policy.beforeRequest?.(model, turn);
  const book = (usage: Usage, setup?: Setup): void => {
    turn.spend = addSpend(turn.spend, spendOf(usage));
    turn.agent.charge(model.spec, usage, setup);
  };
  const started = performance.now();
  try {
    for await (const event of model.stream(request, turn.signal, book)) {
      if (event.type === "failed") throw new ModelError(event.failure);
      if (event.type === "done") {
        book(event.reply.usage, request.cacheKey ? setupOf(request) : undefined);
        return event.reply;
      }
      if (event.type === "warning") turn.agent.runtime.notify("warning", event.text);
      else onDelta?.(event);
    }
  } finally {
    turn.modelMs += performance.now() - started;
  }
  throw turn.signal.reason;
}
