import type { WireKind } from "../config/schema/models.ts";
import type { Settings } from "../config/schema.ts";
import type { Message } from "../protocol/entry.ts";
import type { Model, ModelEvent, ModelRequest } from "../protocol/model.ts";
import { Body } from "./body.ts";
import { costOf, type Listing, listingOf } from "./catalog.ts";
import { forgetHelperKey } from "./credentials.ts";
import { exchange } from "./exchange.ts";
import { describeFailure } from "./failure.ts";
import { promptWasCut, usageOf } from "./metering.ts";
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

const UNKNOWN_HOSTED_WINDOW = 128_000;
const MIN_USEFUL_OUTPUT = 1024;
const MAX_REMEDIES = 8;
/** Stands in for an empty conversation, which servers refuse. */
const NO_MESSAGES: Message[] = [{ kind: "reminder", text: "." }];
const NO_TOOLS_WARNING = "has no tool calling on this server, so tools are offered to it as text.";
const NO_IMAGES_WARNING = "cannot see images, so it is sent a note in place of each.";
const CUT_PROMPT_WARNING =
  "read far less of the prompt than it was sent: Ollama may have cut it. Use --provider ollama and an up-to-date Ollama.";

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
  private wire?: Promise<{ wire: Wire }>;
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
    this.quirks = { omit: [], ...vendorOf(vendor)?.quirks, textTools: this.settings.tool_protocol === "text" };
  }

  async window(): Promise<number> {
    const { window, trainedWindow = Number.POSITIVE_INFINITY } = await this.serverFacts();
    const { num_ctx, providers } = this.settings;
    const { local, kind } = this.server.endpoint;
    const assumed = this.listing?.window ?? (local || kind === "ollama" ? num_ctx : UNKNOWN_HOSTED_WINDOW);
    return this.learntWindow ?? window ?? Math.min(providers[this.provider]?.context_window ?? assumed, trainedWindow);
  }

  async *stream(wanted: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const request = { ...wanted, messages: wanted.messages.length > 0 ? wanted.messages : NO_MESSAGES };
    request.maxOutputTokens ??= this.settings.max_output_tokens;
    try {
      yield* this.send(request, signal);
    } catch (error) {
      if (error instanceof Refusal) this.learntWindow = error.overflow?.window ?? this.learntWindow;
      if (!signal.aborted) yield { type: "failed", failure: describeFailure(error, this.server, this.name) };
    }
  }

  /** Sends the request, and again after each refusal that says what to change. */
  private async *send(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const { server } = this;
    this.wire ??= WIRES[server.endpoint.kind]();
    const [{ wire }, facts, window] = await Promise.all([this.wire, this.serverFacts(), this.window()]);
    const body = this.bodies.getOrInsertComputed(request.messages[0] as Message, () => new Body(wire, this.spec));
    for (let remedies = 0; ; remedies++) {
      const target: Target = { model: this.name, endpoint: server.endpoint, quirks: this.quirks, facts, window };
      const bytes = body.write(request, target);
      if (body.hasImages && target.quirks.noImages) yield* this.warnOnce(NO_IMAGES_WARNING);
      const degraded = target.quirks.textTools && this.settings.tool_protocol === "native";
      if (degraded && request.tools.length > 0) yield* this.warnOnce(NO_TOOLS_WARNING);
      const reply = new ReplyBuilder(request.tools, body.callIds);
      try {
        yield* exchange({ server, wire, body: bytes, reply, idleSeconds: this.settings.stream_idle_timeout, signal });
        yield* this.finish(reply, bytes.length, facts, body);
        return;
      } catch (error) {
        if (!(error instanceof Refusal) || reply.begun || remedies === MAX_REMEDIES) throw error;
        // A helper's key may have expired since it was printed.
        if (error.status === 401 && remedies === 0 && forgetHelperKey(server.credential)) continue;
        const sent = (field: string): boolean => body.write(request, target).includes(`"${field}":`);
        const remedy = error.overflow
          ? this.askForLess(error, request)
          : remedyFor({ text: error.text, request, quirks: target.quirks, sent });
        if (!remedy) throw error;
        if (remedy.change) this.quirks = { ...this.quirks, ...remedy.change };
        if (remedy.maxOutputTokens) request.maxOutputTokens = remedy.maxOutputTokens;
      }
    }
  }

  private *finish(reply: ReplyBuilder, sentBytes: number, facts: Facts, body: Body): Generator<ModelEvent> {
    const content = reply.finish();
    yield* reply.events;
    const usage = usageOf(reply.usage, sentBytes, content);
    if (facts.software === "ollama" && !body.hasImages && promptWasCut(usage, sentBytes)) {
      yield* this.warnOnce(CUT_PROMPT_WARNING);
    }
    // A hosted model at a local address is behind a proxy, and is still paid for.
    const free = this.local && (!this.listing || facts.window !== undefined);
    const costUsd = usage.costUsd ?? (free ? 0 : costOf(usage, this.listing?.price));
    if (costUsd !== undefined) usage.costUsd = costUsd;
    // A server that was down, or had not loaded the model, is asked once more after its first reply.
    if (!this.answered && !facts.window && !facts.trainedWindow) this.facts = undefined;
    this.answered = true;
    yield { type: "done", reply: { content, stop: reply.stop ?? "end", usage } };
  }

  private serverFacts(): Promise<Facts> {
    const { kind, local } = this.server.endpoint;
    const knows = kind === "ollama" || (local && !(kind === "anthropic" && this.listing));
    this.facts ??= (knows ? probe(this.server, this.name) : Promise.resolve<Facts>({})).then((facts) => {
      if (facts.vision === false) this.quirks = { ...this.quirks, noImages: true };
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
