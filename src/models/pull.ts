import { Failure } from "../protocol/problem.ts";
import { Broken, describeFailure } from "./failure.ts";
import { readFrames } from "./frames.ts";
import type { Server } from "./server.ts";

export interface PullProgress {
  status: string;
  /** In bytes, over the parts that Ollama has named so far. */
  done: number;
  total: number;
}

interface PullLine {
  status?: string;
  digest?: string;
  total?: number;
  completed?: number;
}

/** Has Ollama download a model. After an interrupt, the next pull goes on from where this one stopped. */
export async function* pullModel(server: Server, model: string, signal: AbortSignal): AsyncGenerator<PullProgress> {
  const parts = new Map<string, PullLine>();
  const sum = (field: "total" | "completed"): number =>
    parts.values().reduce((all, part) => all + (part[field] ?? 0), 0);
  try {
    const response = await server.fetch(`${server.root}/api/pull`, signal, JSON.stringify({ model, stream: true }));
    for await (const frames of readFrames(response, "lines")) {
      for (const line of frames as Iterable<PullLine>) {
        if (line.status === "success") return;
        if (line.digest) parts.set(line.digest, line);
        yield { status: line.status ?? "", done: sum("completed"), total: sum("total") };
      }
    }
    throw new Broken("cut");
  } catch (error) {
    signal.throwIfAborted();
    const { message, fix, detail } = describeFailure(error, server);
    throw new Failure(`Could not download ${model}. ${message}`, { fix, detail });
  }
}
