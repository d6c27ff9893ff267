import { expect } from "bun:test";
import { loadConfig } from "../../src/config/load.ts";
import type { ServedModel } from "../../src/models/model.ts";
import { openModel } from "../../src/models/open.ts";
import { configuredSpec } from "../../src/models/spec.ts";
import { callsOf, toBlocks } from "../../src/protocol/content.ts";
import type { Message } from "../../src/protocol/entry.ts";
import type { ModelEvent, ModelFailure, ModelRequest, Reply, ToolSpec } from "../../src/protocol/model.ts";
import { App, type AppOptions, sse } from "../support/index.ts";

const text = { type: "string" };

export const TOOLS: ToolSpec[] = [
  { name: "Read", description: "Reads", parameters: { properties: { file_path: text, limit: { type: "integer" } } } },
  { name: "Write", description: "Writes", parameters: { properties: { file_path: text, content: text } } },
];

export function user(words: string): Message {
  return { kind: "user", content: toBlocks(words) };
}

export function result(callId: string, words = "done"): Message {
  const heading = { callId, name: "Read", label: "", category: "read" as const };
  return { kind: "result", ...heading, content: toBlocks(words), status: "ok", durationMs: 1 };
}

/** A chat stream with these deltas. */
export function deltas(list: object[], finish = "stop") {
  const chunks = list.map((delta) => ({ choices: [{ delta }] }));
  return { raw: sse(...chunks, { choices: [{ delta: {}, finish_reason: finish }] }, "[DONE]") };
}

/** Compares bytes, leaving aside cache marks and the options that follow the messages. */
export function expectEachToExtendTheLast(requests: { raw: string }[]): void {
  const prompts = requests.map(({ raw }) =>
    raw.replaceAll(',"cache_control":{"type":"ephemeral"}', "").replace(/[\]}]*\],"stream":.*/, ""),
  );
  for (const [index, prompt] of prompts.slice(1).entries()) expect(prompt).toStartWith(prompts[index] as string);
}

/** One model on a scripted server, with no loop around it. */
export class Rig extends App {
  model!: ServedModel;
  messages: Message[] = [user("Hello")];
  events: ModelEvent[] = [];

  static async start(options: AppOptions = {}): Promise<Rig> {
    const rig = new Rig(options);
    rig.owned.use(rig.enter());
    await rig.reopen();
    return rig;
  }

  /** Opens the model as a new process would, with the history read back from JSON. */
  async reopen(spec?: string): Promise<void> {
    const config = await loadConfig({ cwd: this.project, frontend: "print", attends: [], overrides: {} });
    this.model = openModel(spec ?? configuredSpec(config) ?? "", config);
    this.messages = JSON.parse(JSON.stringify(this.messages));
  }

  async send(more: Partial<ModelRequest> = {}, signal = new AbortController().signal): Promise<ModelEvent | undefined> {
    const request = { system: "Be brief.", tools: TOOLS, messages: [...this.messages], think: true, ...more };
    this.events = await Array.fromAsync(this.model.stream(request, signal));
    return this.events.at(-1);
  }

  /** Gets a reply, and adds it to the history with a result for each call. */
  async reply(more: Partial<ModelRequest> = {}): Promise<Reply> {
    const last = await this.send(more);
    if (last?.type !== "done") throw new Error(`No reply: ${JSON.stringify(last)}`);
    const { content, stop } = last.reply;
    this.messages.push({ kind: "assistant", model: this.model.spec, content, stop });
    this.messages.push(...callsOf(content).map(({ id }) => result(id)));
    return last.reply;
  }

  async calls(): Promise<[string, object][]> {
    return callsOf((await this.reply()).content).map(({ name, input }) => [name, input]);
  }

  async failure(more: Partial<ModelRequest> = {}): Promise<ModelFailure> {
    const last = await this.send(more);
    if (last?.type !== "failed") throw new Error(`No failure: ${JSON.stringify(last)}`);
    return last.failure;
  }

  streamed(type: "text" | "reasoning" | "warning"): string {
    return this.events.map((event) => (event.type === type ? event.text : "")).join("");
  }
}
