import type { WireKind } from "../config/schema/models.ts";
import type { Settings } from "../config/schema.ts";
import type { Message } from "../protocol/entry.ts";
import type { Model, ModelEvent, ModelRequest } from "../protocol/model.ts";
import type { Usage } from "../protocol/usage.ts";
import { Body } from "./body.ts";
import { costOf, type Listing, listingOf, type Price } from "./catalog.ts";
import { forgetHelperKey } from "./credentials.ts";
import { exchange } from "./exchange.ts";
import { describeFailure } from "./failure.ts";
import { promptWasCut, usageOf, usageSoFar } from "./metering.ts";
import { type Facts, probe } from "./probe.ts";
import { type Quirks, type Remedy, remedyFor } from "./quirks.ts";
import { Refusal } from "./refusal.ts";
import { ReplyBuilder } from "./reply.ts";
import type { Server } from "./server.ts";
import { joinLogin } from "./spec.ts";
import { isOllamaCloud, vendorOf } from "./vendors.ts";
import type { Target, Wire } from "./wires/wire.ts";

const WIRES: Record<WireKind, () => Promise<{ wire: Wire }>> = {
  openai: () => import("./wires/chat.ts"),
  ollama: () => import("./wires/ollama.ts"),
  anthropic: () => import("./wires/anthropic.ts"),
  "openai-responses": () => import("./wires/responses.ts"),
};

const wires = new Map<WireKind, Wire>();

const UNKNOWN_HOSTED_WINDOW = 128_000;
const MIN_USEFUL_OUTPUT = 1024;
const MAX_REMEDIES = 8;
const WHOLE_CALL_SECONDS = 1800;
/** Stands in for an empty conversation, which servers refuse. */
const NO_MESSAGES: Message[] = [{ kind: "reminder", text: "." }];
const NO_TOOLS_WARNING = "has no tool calling on this server, so tools are offered to it as text.";
const NO_IMAGES_WARNING = "cannot see images, so it is sent a note in place of each.";
const VISION_OFF_WARNING = "is sent a note in place of each image, as vision is off. /vision auto sends them.";
const CUT_PROMPT_WARNING =
  "read far less of the prompt than it was sent: Ollama may have cut it. Update Ollama, or raise --num-ctx.";

/** A model on a server. It learns the server's quirks from its refusals, and keeps them. */
export class ServedModel implements Model {
  readonly spec: string;
  readonly provider: string;
  readonly local: boolean;

  private readonly settings: Settings;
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
  ) {
    const { provider, local, vendor = provider, kind } = server.endpoint;
    this.spec = `${joinLogin(server.endpoint)}/${name}`;
    this.provider = provider;
    this.local = local && !isOllamaCloud(name);
    this.settings = server.config.settings;
    this.listing = kind === "ollama" ? undefined : listingOf(vendor, name);
    const { tool_protocol, vision } = this.settings;
    this.quirks = {
      omit: [],
      ...vendorOf(vendor)?.quirks,
      textTools: tool_protocol === "text",
      noImages: vision === "off",
    };
  }

  async window(): Promise<number> {
    const { window, software, trainedWindow = Number.POSITIVE_INFINITY } = await this.serverFacts();
    const { num_ctx, providers } = this.settings;
    const { local } = this.server.endpoint;
    const assumed =
      software === "ollama" ? num_ctx : (this.listing?.window ?? (local ? num_ctx : UNKNOWN_HOSTED_WINDOW));
    return this.learntWindow ?? window ?? Math.min(providers[this.provider]?.context_window ?? assumed, trainedWindow);
  }

  /** As far as is known: a server may still refuse one. */
  async seesImages(): Promise<boolean> {
    await this.serverFacts();
    return !this.quirks.noImages;
  }

  async price(): Promise<Price | undefined> {
    return this.priceGiven(await this.serverFacts());
  }

  async *stream(
    wanted: ModelRequest,
    signal: AbortSignal,
    onUnfinished?: (usage: Usage) => void,
  ): AsyncGenerator<ModelEvent> {
    const request = { ...wanted, messages: wanted.messages.length > 0 ? wanted.messages : NO_MESSAGES };
    request.maxOutputTokens ??= this.settings.max_output_tokens;
    try {
      yield* this.send(request, signal, onUnfinished);
    } catch (error) {
      if (signal.aborted) return;
      const failure = describeFailure(error, this.server, this.name);
      if (error instanceof Refusal) this.learntWindow = error.overflow?.window ?? this.learntWindow;
      // The server may come back with another model or window.
      if (failure.kind === "unreachable") this.facts = this.learntWindow = undefined;
      yield { type: "failed", failure };
    }
  }

  /** Sends the request, and again after each refusal that says what to change. A change is kept only if it works. */
  private async *send(
    request: ModelRequest,
    signal: AbortSignal,
    onUnfinished?: (usage: Usage) => void,
  ): AsyncGenerator<ModelEvent> {
    const { server, settings } = this;
    const [facts, window] = await Promise.all([this.serverFacts(), this.window()]);
    const body = await this.bodyFor(request, facts);
    let { quirks } = this;
    for (let remedies = 0; ; remedies++) {
      const target: Target = { model: this.name, endpoint: server.endpoint, quirks, facts, window };
      // Another request of this conversation may reuse the buffer at any await, so the bytes are never held.
      const write = (): Buffer<ArrayBuffer> => body.write(request, target);
      const sentBytes = write().length;
      const degraded = quirks.textTools && settings.tool_protocol === "native";
      if (degraded && request.tools.length > 0) yield* this.warnOnce(NO_TOOLS_WARNING);
      if (quirks.noImages && body.hasImages)
        yield* this.warnOnce(settings.vision === "off" ? VISION_OFF_WARNING : NO_IMAGES_WARNING);

      const reply = new ReplyBuilder(request.tools, body.callIds);
      let whole = false;
      try {
        yield* exchange({
          server,
          wire: body.wire,
          body: write,
          reply,
          idleSeconds: this.idleSeconds(request, target),
          signal,
        });
        if (remedies > 0) this.quirks = quirks;
        const events = [...this.finish(reply, sentBytes, facts, body)];
        whole = true;
        yield* events;
        return;
      } catch (error) {
        if (!(error instanceof Refusal) || reply.begun || remedies === MAX_REMEDIES) throw error;
        // A helper's key may have expired since it was printed.
        if (error.status === 401 && remedies === 0 && forgetHelperKey(server.credential)) continue;
        const sent = (field: string): boolean => write().includes(`"${field}":`);
        const remedy = error.overflow
          ? this.askForLess(error, request)
          : remedyFor({ text: error.text, request, quirks, sent });
        if (!remedy) throw error;
        quirks = { ...quirks, ...remedy.change };
        request.maxOutputTokens = remedy.maxOutputTokens ?? request.maxOutputTokens;
      } finally {
        if (!whole && reply.begun)
          onUnfinished?.(this.priced(usageSoFar(reply.usage, sentBytes, reply.finish()), facts));
      }
    }
  }

  /** Ollama is silent until a call is whole, and a slow machine takes many minutes over a long file. */
  private idleSeconds({ tools }: ModelRequest, { facts, quirks }: Target): number {
    const { endpoint, config } = this.server;
    const isOllama = facts.software === "ollama" || endpoint.kind === "ollama";
    const holdsCalls = this.local && isOllama && tools.length > 0 && !quirks.textTools;
    const chosen = config.layers.some(({ values }) => "stream_idle_timeout" in values);
    return holdsCalls && !chosen ? WHOLE_CALL_SECONDS : this.settings.stream_idle_timeout;
  }

  private async bodyFor({ messages }: ModelRequest, { software }: Facts): Promise<Body> {
    // Ollama's other APIs ignore the window and cut a long prompt, so its own is used whatever the address says.
    const kind = software === "ollama" ? software : this.server.endpoint.kind;
    const wire = wires.get(kind) ?? (await WIRES[kind]()).wire;
    wires.set(kind, wire);
    const first = messages[0] as Message;
    const kept = this.bodies.get(first);
    const body = kept?.wire === wire ? kept : new Body(wire, this.spec);
    this.bodies.set(first, body);
    return body;
  }

  private *finish(reply: ReplyBuilder, sentBytes: number, facts: Facts, body: Body): Generator<ModelEvent> {
    const content = reply.finish();
    yield* reply.events;
    const usage = this.priced(usageOf(reply.usage, sentBytes, content), facts);
    if (facts.software === "ollama" && !body.hasImages && promptWasCut(usage, sentBytes)) {
      yield* this.warnOnce(CUT_PROMPT_WARNING);
    }
    // A server that had not loaded the model is asked once more after its first reply.
    if (!this.answered && !facts.window && !facts.trainedWindow) this.facts = undefined;
    this.answered = true;
    yield { type: "done", reply: { content, stop: reply.stop ?? "end", usage } };
  }

  private priced(usage: Usage, facts: Facts): Usage {
    const costUsd = usage.costUsd ?? costOf(usage, this.priceGiven(facts));
    return costUsd === undefined ? usage : { ...usage, costUsd };
  }

  private priceGiven(facts: Facts): Price | undefined {
    const { pricing } = this.settings;
    const own = pricing[this.spec] ?? pricing[`${this.provider}/${this.name}`];
    if (own) return { input: own.input, output: own.output, cacheRead: own.cached_input, cacheWrite: own.cache_write };
    // A hosted model at a local address is behind a proxy, and is still paid for.
    const free = this.local && (!this.listing || facts.window !== undefined);
    return free ? { input: 0, output: 0 } : this.listing?.price;
  }

  private serverFacts(): Promise<Facts> {
    const { kind, local } = this.server.endpoint;
    const knows = kind === "ollama" || (local && !(kind === "anthropic" && this.listing));
    this.facts ??= (knows ? probe(this.server, this.name) : Promise.resolve<Facts>({})).then((facts) => {
      if (facts.vision === false && this.settings.vision === "auto") this.quirks = { ...this.quirks, noImages: true };
      if (facts.tools === false) this.quirks = { ...this.quirks, textTools: true };
      return facts;
    });
    return this.facts;
  }

  /** Where the prompt fits and only the room kept for the reply does not, a shorter reply will do. */
  private askForLess({ overflow }: Refusal, { maxOutputTokens }: ModelRequest): Remedy | undefined {
    const { window = 0, prompt = window } = overflow ?? {};
    const room = window - prompt;
    if (room < MIN_USEFUL_OUTPUT || room >= (maxOutputTokens ?? window)) return undefined;
    this.learntWindow = window;
    return { maxOutputTokens: room };
  }

  private *warnOnce(warning: string): Generator<ModelEvent> {
    if (!this.warned.has(warning)) yield { type: "warning", text: `${this.name} ${warning}` };
    this.warned.add(warning);
  }
}
