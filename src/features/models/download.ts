import { pullModel } from "../../models/pull.ts";
import type { Server } from "../../models/server.ts";
import type { Dialog } from "./dialog.ts";

function gigabytes(bytes: number): string {
  return (bytes / 1e9).toFixed(1);
}

/** Pulls an Ollama model and shows how far it has come. */
export async function download({ session: { runtime }, signal }: Dialog, server: Server, model: string): Promise<void> {
  let shown = "";
  try {
    for await (const { status, done, total } of pullModel(server, model, signal)) {
      const fraction = total > 0 ? Math.floor((100 * done) / total) / 100 : undefined;
      const text = `Downloading ${model}: ${done < total ? `${gigabytes(done)} of ${gigabytes(total)} GB` : status}`;
      if (shown !== `${text} ${fraction}`) runtime.emit({ type: "activity", text, fraction });
      shown = `${text} ${fraction}`;
    }
  } finally {
    runtime.emit({ type: "activity", text: null });
  }
}
