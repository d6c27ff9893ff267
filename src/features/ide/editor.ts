import type { Client } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Lock } from "./locks.ts";
import type { Selection } from "./selection.ts";

/** A connected editor. */
export class Editor {
  selection?: Selection;
  /** Undone, last first, before the connection is closed. */
  readonly owned = new DisposableStack();

  constructor(
    readonly lock: Lock,
    private readonly client: Client,
  ) {}

  /** Resolves to the texts of the answer. Some of an editor's tools are in no listing, so none is consulted. */
  async call(name: string, input: JsonObject, limits: { timeout: number; signal?: AbortSignal }): Promise<string[]> {
    const request = { method: "tools/call", params: { name, arguments: input } } as const;
    const { content, isError } = await this.client.request(request, limits);
    const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
    if (isError) throw new Failure(texts.join("\n"));
    return texts;
  }

  async close(): Promise<void> {
    this.owned.dispose();
    // Lets the last requests, which close diffs, go out.
    await Bun.sleep(0);
    await this.client.close();
  }
}
