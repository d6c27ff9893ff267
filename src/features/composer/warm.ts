import type { Agent } from "../../agent/agent.ts";
import type { Turn } from "../../agent/turn.ts";
import { ServedModel } from "../../models/model.ts";
import { toBlocks } from "../../protocol/content.ts";
import type { Model, ModelEvent } from "../../protocol/model.ts";
import type { Session } from "../../session/session.ts";
import { sideRequests } from "./side.ts";

/** A server that reports no progress for this long is not waited for. */
const STALLED_MS = 20_000;

type Prefill = Extract<ModelEvent, { type: "prefill" }>;

/** Has a local model load and read everything that will come before the prompt. Once a model; it never rejects. */
export async function warm(session: Session): Promise<void> {
  await Promise.allSettled([session.start()]);
  const { agent, runtime } = session;
  const { model } = agent.choice;
  const side = agent.use(sideRequests);
  if (!model?.local || side.warmed.has(model.spec) || runtime.status.busy || runtime.closing.signal.aborted) return;
  // Such a context is not what the real request will send.
  if (agent.context.unansweredCalls().length > 0) return;
  side.warmed.add(model.spec);
  side.warming?.abort();
  side.warming = new AbortController();
  await send(agent, model, side.warming).catch(() => {});
}

async function send(agent: Agent, model: Model, controller: AbortController): Promise<void> {
  const side = agent.use(sideRequests);
  // A hosted model behind a local proxy would charge for this, past any budget.
  if (model instanceof ServedModel && (await model.price())?.input !== 0) return;
  await agent.brief();
  const tooLong = agent.contextTokens() > (await model.window()) * agent.settings.compact_threshold;
  if (tooLong || agent.runtime.status.busy || controller.signal.aborted) return;

  const request = agent.request();
  const ended = Promise.withResolvers<void>();
  let progress: Prefill | undefined;
  let onProgress: (() => void) | undefined;

  /*
   * llama.cpp, which reports its progress, would give the real request another slot and read the prompt twice, so
   * it is waited for. Ollama queues the two, and would drop a half-loaded model if this request were cut off.
   */
  side.handOver = async (turn: Turn): Promise<void> => {
    const { system, tools } = agent.prefix();
    const useful =
      (turn.model ?? agent.choice.model)?.spec === model.spec && system === request.system && tools === request.tools;
    if (useful && progress && !turn.signal.aborted) {
      const timer = setTimeout(ended.resolve, STALLED_MS);
      turn.signal.addEventListener("abort", () => ended.resolve());
      onProgress = (): void => {
        timer.refresh();
        agent.emit({
          type: "activity",
          text: "Reading the prompt",
          fraction: progress && progress.done / progress.total,
        });
      };
      onProgress();
      await ended.promise;
      onProgress = undefined;
      clearTimeout(timer);
      agent.emit({ type: "activity", text: null });
    }
    side.handOver = undefined;
    if (!useful || progress) controller.abort();
    else turn.signal.addEventListener("abort", () => controller.abort());
  };

  const messages = [...request.messages, { kind: "user", content: toBlocks(".") } as const];
  try {
    for await (const event of model.stream({ ...request, messages, maxOutputTokens: 1 }, controller.signal)) {
      if (event.type === "warning") agent.runtime.notify("warning", event.text);
      if (event.type !== "prefill") continue;
      progress = event;
      onProgress?.();
    }
  } finally {
    progress = undefined;
    ended.resolve();
  }
}
