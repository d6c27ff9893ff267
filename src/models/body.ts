import type { Message } from "../protocol/entry.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { ModelRequest } from "../protocol/model.ts";
import type { Quirks } from "./quirks.ts";
import { sideOf, toRun } from "./runs.ts";
import { systemWithTools } from "./text-tools.ts";
import type { Target, Wire } from "./wires/wire.ts";

/** Where a run ends: in the list of messages, and in the buffer. */
interface Boundary {
  messages: number;
  bytes: number;
}

/** Fields that hold a tool's schema or a call's arguments, whose keys are not the wire's. */
const FOREIGN_FIELDS = new Set(["parameters", "input_schema", "arguments"]);
const OPENING_BRACKET = "[".charCodeAt(0);

function without(value: unknown, omit: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, omit));
  if (typeof value !== "object" || value === null) return value;
  const { type } = value as JsonObject;
  return Object.fromEntries(
    Object.entries(value)
      // A signed block's "thinking" or "summary" is its content, not an option.
      .filter(([key]) => !omit.includes(key) || type === "thinking" || type === "reasoning")
      .map(([key, inner]) => [key, FOREIGN_FIELDS.has(key) || type === "tool_use" ? inner : without(inner, omit)]),
  );
}

function stringify(value: JsonObject, { omit }: Quirks): string {
  return JSON.stringify(omit.length > 0 ? without(value, omit) : value);
}

/**
 * One conversation's request body. It keeps the bytes of the last request and writes only what is new,
 * so a step costs the same however long the conversation is.
 */
export class Body {
  /** The ids of the calls that the conversation has had. */
  readonly callIds = new Set<string>();
  hasImages = false;

  private buffer = Buffer.allocUnsafeSlow(0);
  private size = 0;
  private opened?: Pick<ModelRequest, "system" | "tools"> & { quirks: Quirks };
  private readonly messages: Message[] = [];
  private written?: { request: ModelRequest; target: Target };
  private boundaries: Boundary[] = [];

  constructor(
    readonly wire: Wire,
    private readonly spec: string,
  ) {}

  /** The bytes are good until it is called for another request. */
  write(request: ModelRequest, target: Target): Buffer<ArrayBuffer> {
    if (this.written?.request !== request || this.written.target !== target) this.rewrite(request, target);
    this.written = { request, target };
    return this.buffer.subarray(0, this.size);
  }

  private rewrite(request: ModelRequest, target: Target): void {
    this.open(request, target);
    const { messages } = request;
    const { quirks } = target;
    let start = this.keepSharedRuns(messages);
    while (start < messages.length) {
      const side = sideOf(messages[start] as Message, quirks);
      let end = start;
      while (end < messages.length && sideOf(messages[end] as Message, quirks) === side)
        this.note(messages[end++] as Message);
      const before = messages[start - 1];
      const place = { after: before && sideOf(before, quirks), last: end === messages.length };
      for (const item of this.wire.encode(
        toRun(messages.slice(start, end), { spec: this.spec, quirks }, place),
        target,
      )) {
        if (this.buffer[this.size - 1] !== OPENING_BRACKET) this.append(",");
        this.append(stringify(item, quirks));
      }
      this.boundaries.push({ messages: end, bytes: this.size });
      start = end;
    }
    const maxOutputTokens =
      request.maxOutputTokens && Math.min(request.maxOutputTokens, quirks.maxOutput ?? request.maxOutputTokens);
    this.append(`],${stringify(this.wire.options({ ...request, maxOutputTokens }, target), quirks).slice(1)}`);
  }

  private open({ system, tools }: ModelRequest, target: Target): void {
    const { quirks } = target;
    if (this.opened?.system === system && this.opened.tools === tools && this.opened.quirks === quirks) return;
    const opening = quirks.textTools
      ? this.wire.opening(systemWithTools(system, tools), [], target)
      : this.wire.opening(system, tools, target);
    this.opened = { system, tools, quirks };
    this.size = 0;
    this.append(stringify(opening, quirks).slice(0, -"]}".length));
    this.boundaries = [{ messages: 0, bytes: this.size }];
  }

  /** Cuts back to the runs that cannot have changed: those that a message still in place follows. */
  private keepSharedRuns(messages: readonly Message[]): number {
    let shared = 0;
    while (shared < messages.length && messages[shared] === this.messages[shared]) shared++;
    this.boundaries.length = Math.max(1, this.boundaries.findLastIndex((boundary) => boundary.messages < shared) + 1);
    const kept = this.boundaries.at(-1) as Boundary;
    this.size = kept.bytes;
    this.messages.length = kept.messages;
    return kept.messages;
  }

  private note(message: Message): void {
    this.messages.push(message);
    for (const block of message.kind === "reminder" ? [] : message.content) {
      if (block.type === "call") this.callIds.add(block.id);
      if (block.type === "image") this.hasImages = true;
    }
  }

  private append(text: string): void {
    const needed = this.size + Buffer.byteLength(text);
    if (needed > this.buffer.length) {
      // Room that is never written takes no memory, while each move touches all of it anew.
      const larger = Buffer.allocUnsafeSlow(needed * 4);
      this.buffer.copy(larger, 0, 0, this.size);
      this.buffer = larger;
    }
    this.size += this.buffer.write(text, this.size);
  }
}
