import type { CallBlock, ReplyBlock } from "../protocol/content.ts";
import { isObject, type JsonObject } from "../protocol/json.ts";
import type { ModelEvent, Reply, ToolSpec } from "../protocol/model.ts";
import type { Usage } from "../protocol/usage.ts";
import { MarkupScanner } from "./markup.ts";

/** Some more of a tool call. */
export interface CallPiece {
  /** The wire's own number for the call, if it has one. */
  slot?: number | string;
  id?: string;
  name?: string;
  json?: string | JsonObject;
  opaque?: JsonObject;
}

interface OpenCall {
  block: CallBlock;
  index: number;
  slot: CallPiece["slot"];
  serverId?: string;
  json: string;
}

/** A shorter id may be a counter, which starts again in each reply or each run of the server. */
const MIN_RANDOM_ID_LENGTH = 20;
const CUT_OFF =
  "The arguments were cut off or are not valid JSON, so the call was not run. Send it again, in smaller pieces if it was long.";

function amount(given: unknown): number {
  const value = typeof given === "string" ? Number(given) : given;
  return typeof value === "number" && value > 0 && value <= Number.MAX_SAFE_INTEGER ? value : 0;
}

function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

/** Never repairs JSON: a guess at the missing end could write half a file. */
function readArguments(json: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(json, wellFormed) ?? {};
    return typeof value === "string" ? readArguments(value) : isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Puts a reply together from any wire's pieces, and queues an event for each. */
export class ReplyBuilder {
  readonly events: ModelEvent[] = [];
  /** Set once the server has said that the reply is whole. */
  stop?: Reply["stop"];
  /** Nothing more will come, not even usage. */
  ended = false;
  /** The server's last word was that it is reading the prompt. */
  reading = false;

  private counts?: Usage;
  private readonly blocks: ReplyBlock[] = [];
  private readonly calls: OpenCall[] = [];
  private readonly scanner: MarkupScanner;

  /** `usedIds` gains the ids of this reply's calls. */
  constructor(
    tools: readonly ToolSpec[],
    private readonly usedIds: Set<string>,
  ) {
    this.scanner = new MarkupScanner(tools, {
      text: (text) => this.add("text", text),
      reasoning: (text) => this.add("reasoning", text),
      call: ({ name, input }) => this.addCall({ slot: `text ${this.calls.length}`, name, json: input }),
    });
  }

  get usage(): Usage | undefined {
    return this.counts;
  }

  /** One figure that is not a number would spoil every later sum, and with it the budget. */
  count({ input, output, cacheRead, cacheWrite, costUsd }: Usage): void {
    this.counts = {
      input: amount(input),
      output: amount(output),
      cacheRead: amount(cacheRead),
      cacheWrite: amount(cacheWrite),
    };
    if (typeof costUsd === "number" && amount(costUsd) === costUsd) this.counts.costUsd = costUsd;
  }

  get begun(): boolean {
    return this.blocks.length > 0;
  }

  text(text: string): void {
    if (text) this.scanner.feed(text);
  }

  /** Pieces with the same `opaque` object form one block. The wire may fill that object in later. */
  reasoning(text: string, opaque?: JsonObject): void {
    this.add("reasoning", text, opaque);
  }

  call(piece: CallPiece): void {
    this.scanner.flush();
    this.addCall(piece);
  }

  prefill(done: number, total: number): void {
    this.reading = true;
    this.events.push({ type: "prefill", done, total });
  }

  warn(text: string): void {
    this.events.push({ type: "warning", text });
  }

  end(stop = this.stop ?? "end"): void {
    this.stop = stop;
    this.ended = true;
  }

  /** The finished content. It may queue more events. */
  finish(): ReplyBlock[] {
    this.scanner.flush();
    for (const call of this.calls) {
      const cutAtStart = this.stop === "length" && call === this.calls.at(-1);
      const input = call.json.trim() ? readArguments(call.json) : cutAtStart ? undefined : {};
      Object.assign(call.block, input ? { input } : { malformed: CUT_OFF });
      call.block.name ||= "unnamed";
    }
    return this.blocks
      .map((block) => (block.type === "call" ? block : { ...block, text: block.text.toWellFormed() }))
      .filter((block) => block.type === "call" || block.text.trim() || (block.type === "reasoning" && block.opaque));
  }

  private add(type: "text" | "reasoning", text: string, opaque?: JsonObject): void {
    if (!text && !opaque) return;
    const last = this.blocks.at(-1);
    const continues = last?.type === type && (last.type === "text" || last.opaque === opaque);
    const block = continues
      ? last
      : opaque && this.blocks.findLast((one) => one.type === "reasoning" && one.opaque === opaque);
    if (block && block.type !== "call") block.text += text;
    else this.blocks.push(opaque ? { type: "reasoning", text, opaque } : { type, text });
    const queued = this.events.at(-1);
    if (queued?.type === type) queued.text += text;
    else if (text) this.events.push({ type, text });
  }

  private addCall(piece: CallPiece): void {
    const call = this.callFor(piece) ?? this.startCall(piece);
    const { block, index } = call;
    const json = typeof piece.json === "string" ? piece.json : piece.json ? JSON.stringify(piece.json) : "";
    call.json += json;
    block.name ||= String(piece.name ?? "");
    if (piece.opaque) block.opaque = piece.opaque;
    const queued = this.events.at(-1);
    if (queued?.type === "call-delta" && queued.index === index && queued.name === block.name) queued.json += json;
    else this.events.push({ type: "call-delta", index, id: block.id, name: block.name, json });
  }

  /** Servers leave out the number, the id or both, and some give two calls one number or one id. */
  private callFor({ slot, id, name }: CallPiece): OpenCall | undefined {
    const call = this.calls.findLast(
      (open) => (slot == null || open.slot === slot) && (!id || (open.serverId ?? id) === id),
    );
    const startsAnother =
      call && name && call.block.name && (!id || !call.serverId) && call.json.endsWith("}") && readArguments(call.json);
    return startsAnother ? undefined : call;
  }

  private startCall({ slot, id }: CallPiece): OpenCall {
    const usable = typeof id === "string" && id.length >= MIN_RANDOM_ID_LENGTH && !this.usedIds.has(id);
    const unique = usable ? id : `call_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`;
    const block: CallBlock = { type: "call", id: unique, name: "", input: {} };
    const call = { block, index: this.calls.length, slot, serverId: id || undefined, json: "" };
    this.usedIds.add(unique);
    this.blocks.push(block);
    this.calls.push(call);
    return call;
  }
}
