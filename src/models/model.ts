import type { WireKind } from "../config/schema/models.ts";
import type { Settings } from "../config/schema.ts";
import { estimateTokens } from "../platform/text.ts";
import type { ReplyBlock } from "../protocol/content.ts";
import type { Message } from "../protocol/entry.ts";
import type { Model, ModelEvent, ModelRequest } from "../protocol/model.ts";
import { promptTokens, type Usage } from "../protocol/usage.ts";
import { Body } from "./body.ts";
import { costOf, type Listing, listingOf } from "./catalog.ts";
import { forgetHelperKey } from "./credentials.ts";
import { exchange } from "./exchange.ts";
import { describeFailure, kindOf, overflowSizes, Refusal } from "./failure.ts";
import { type Facts, probe } from "./probe.ts";
import { NO_IMAGES_WARNING, type Quirks, remedyFor } from "./quirks.ts";
import { ReplyBuilder } from "./reply.ts";
import type { Server } from "./server.ts";
import { joinLogin } from "./spec.ts";
import { vendorOf } from "./vendors.ts";
import type { Wire } from "./wires/wire.ts";

const WIRES: Record<WireKind, () => Promise<{ wire: Wire }>> = {
  openai: () => import("./wires/chat.ts"),
  ollama: () => import("./wires/ollama.ts"),
  anthropic: () => import("./wires/anthropic.ts"),
  "openai-responses": () => import("./wires/responses.ts"),
};

const UNKNOWN_HOSTED_WINDOW = 128_000;
const MIN_USEFUL_OUTPUT = 1024;
const BYTES_PER_TOKEN = 3.6;
/** No tokenizer gets this far below the estimate; a server that reports less has dropped text. */
const CUT_PROMPT_SHARE = 0.4;
const MIN_CUT_PROMPT_TOKENS = 512;
/** Stands in for an empty conversation, which servers refuse. */
const NO_MESSAGES: Message[] = [{ kind: "reminder", text: "." }];

/** A model on a server. It learns the server's quirks from its refusals, and keeps them. */
export class ServedModel implements Model {
  readonly spec: string;
  readonly provider: string;
  readonly local: boolean;

  private readonly listing?: Listing;
  /** By each conversation's first message. */
  private readonly bodies = new WeakMap<Message, Body>();
  private readonly warned = new Set<string>();
  private quirks: Quirks;
  private facts?: Promise<Facts>;
  private answered = false;
  private learntWindow?: number;

  constructor(
    readonly name: string,
    readonly server: Server,
    private readonly settings: Settings,
  ) {
    const { provider, local, vendor = provider } = server.endpoint;
    this.spec = `${joinLogin(server.endpoint)}/${name}`;
    this.provider = provider;
    this.local = local;
    this.listing = listingOf(vendor, name);
    this.quirks = { omit: [], ...vendorOf(vendor)?.quirks, textTools: settings.tool_protocol === "text" };
  }

  async window(): Promise<number> {
    const { window, trainedWindow = Number.POSITIVE_INFINITY } = await this.serverFacts();
    const { num_ctx, providers } = this.settings;
    const assumed =
      this.local || this.server.endpoint.kind === "ollama" ? Math.min(num_ctx, trainedWindow) : UNKNOWN_HOSTED_WINDOW;
    return this.learntWindow ?? window ?? providers[this.provider]?.context_window ?? this.listing?.window ?? assumed;
  }

  async *stream(wanted: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const { server, name } = this;
    const request = { ...wanted, messages: wanted.messages.length > 0 ? wanted.messages : NO_MESSAGES };
    request.maxOutputTokens ??= this.settings.max_output_tokens;
    try {
      const { wire } = await WIRES[server.endpoint.kind]();
      const first = request.messages[0] as Message;
      const body = this.bodies.get(first) ?? new Body(wire, this.spec);
      this.bodies.set(first, body);
      yield* this.send(request, wire, body, signal);
    } catch (error) {
      if (!signal.aborted) yield { type: "failed", failure: describeFailure(error, server, name) };
    }
  }

  /** Sends the request, and again after each refusal that says what to change. */
  private async *send(request: ModelRequest, wire: Wire, body: Body, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const { server, listing, name: model } = this;
    const [facts, window] = await Promise.all([this.serverFacts(), this.window()]);
    for (let renewedKey = false; ; ) {
      const { quirks } = this;
      if (request.maxOutputTokens && quirks.maxOutput)
        request.maxOutputTokens = Math.min(request.maxOutputTokens, quirks.maxOutput);
      const write = (): Buffer<ArrayBuffer> =>
        body.write(request, { model, endpoint: server.endpoint, quirks, facts, listing, window });
      const bytes = write();
      if (body.hasImages && quirks.noImages) yield* this.warnOnce(NO_IMAGES_WARNING);
      const reply = new ReplyBuilder(request.tools, body.callIds);
      try {
        yield* exchange({ server, wire, body: bytes, reply, idleSeconds: this.settings.stream_idle_timeout, signal });
      } catch (error) {
        if (!(error instanceof Refusal) || reply.begun) throw this.noteOverflow(error);
        if (error.status === 401 && !renewedKey && forgetHelperKey(server.credential)) {
          renewedKey = true;
          continue;
        }
        const sent = (field: string): boolean => write().includes(`"${field}":`);
        const remedy =
          kindOf(error) === "overflow" ? undefined : remedyFor({ text: error.text, request, quirks, sent });
        if (remedy) this.quirks = { ...this.quirks, ...remedy.change };
        else if (!this.leaveRoomForPrompt(error, request, sent("max_tokens"))) throw this.noteOverflow(error);
        if (remedy?.warning) yield* this.warnOnce(remedy.warning);
        continue;
      }

      const content = reply.finish();
      yield* reply.events;
      const sentTokens = Math.ceil(bytes.length / BYTES_PER_TOKEN);
      if (facts.software === "ollama" && reply.usage && !body.hasImages)
        yield* this.checkPromptWasRead(reply.usage, sentTokens);
      this.noteAnswer(facts);
      yield {
        type: "done",
        reply: { content, stop: reply.stop ?? "end", usage: this.priced(reply.usage, sentTokens, content) },
      };
      return;
    }
  }

  private serverFacts(): Promise<Facts> {
    const asks = this.server.endpoint.kind === "ollama" || (this.local && !this.listing);
    this.facts ??= (asks ? probe(this.server, this.name) : Promise.resolve<Facts>({})).then((facts) => {
      if (facts.capabilities?.includes("vision") === false && !this.quirks.noImages)
        this.quirks = { ...this.quirks, noImages: true };
      return facts;
    });
    return this.facts;
  }

  /** A server that was down, or had not loaded the model, is asked once more after its first reply. */
  private noteAnswer({ window, trainedWindow }: Facts): void {
    if (!this.answered && !window && !trainedWindow) this.facts = undefined;
    this.answered = true;
  }

  private noteOverflow(error: unknown): unknown {
    if (error instanceof Refusal && kindOf(error) === "overflow")
      this.learntWindow = overflowSizes(error).window ?? this.learntWindow;
    return error;
  }

  /** Where the prompt fits and only the room kept for the reply does not, asks for less. */
  private leaveRoomForPrompt(refusal: Refusal, request: ModelRequest, hadLimit: boolean): boolean {
    const { window = 0, prompt = window } = overflowSizes(refusal);
    const room = window - prompt;
    if (room < MIN_USEFUL_OUTPUT || (hadLimit && room >= (request.maxOutputTokens ?? window))) return false;
    this.learntWindow = window;
    const lowered = request.maxOutputTokens !== room;
    request.maxOutputTokens = room;
    return lowered;
  }

  private *checkPromptWasRead(usage: Usage, sentTokens: number): Generator<ModelEvent> {
    const read = promptTokens(usage);
    if (read < MIN_CUT_PROMPT_TOKENS || read > sentTokens * CUT_PROMPT_SHARE || this.warned.has("cut")) return;
    this.warned.add("cut");
    const fix =
      this.server.endpoint.kind === "ollama"
        ? "Update Ollama, or raise --num-ctx."
        : "Use --provider ollama, which sets the window.";
    yield {
      type: "warning",
      text: `Ollama read only ${read} of about ${sentTokens} prompt tokens: it may have cut the conversation. ${fix}`,
    };
  }

  private *warnOnce(warning: string): Generator<ModelEvent> {
    if (!this.warned.has(warning)) yield { type: "warning", text: `${this.name} ${warning}` };
    this.warned.add(warning);
  }

  private priced(reported: Usage | undefined, sentTokens: number, content: ReplyBlock[]): Usage {
    const usage =
      reported && promptTokens(reported) > 0
        ? reported
        : {
            input: sentTokens,
            output: estimateTokens(JSON.stringify(content)),
            cacheRead: 0,
            cacheWrite: 0,
            estimated: true,
          };
    // A known hosted model at a local address is behind a proxy, and is still paid for.
    const costUsd = usage.costUsd ?? (this.local && !this.listing ? 0 : costOf(usage, this.listing?.price));
    return costUsd === undefined ? usage : { ...usage, costUsd };
  }
}
