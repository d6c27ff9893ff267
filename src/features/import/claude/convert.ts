import { type ReplyBlock, toBlocks } from "../../../protocol/content.ts";
import { isObject } from "../../../protocol/json.ts";
import { PORTABLE_FORMAT, PORTABLE_VERSION, type Portable, type PortableEntry } from "../../../protocol/portable.ts";
import type { ChargedRequest } from "../../../protocol/usage.ts";
import { type Answer, toResult } from "./results.ts";
import { type Block, blocksOf, queuedText, type Row, spoken, typedCommand } from "./rows.ts";

/** The model named in the rows that Claude Code writes itself, such as its error messages. */
const NO_MODEL = "<synthetic>";

export function fromClaude(rows: Row[]): Portable {
  const replyKey = (row: Row): string => `${row.message?.id ?? row.uuid} ${row.requestId}`;
  const linked = [...new Map(rows.flatMap((row) => (row.uuid ? [[row.uuid, row] as const] : []))).values()];
  // Parallel calls fork the chain, so a reply's blocks and results are looked for in the whole file.
  const replies = Map.groupBy(
    linked.filter(({ type, message }) => type === "assistant" && message?.model !== NO_MODEL),
    replyKey,
  );
  const answers = new Map<string, Answer>();
  for (const row of linked)
    for (const block of blocksOf(row)) if (block.tool_use_id) answers.set(block.tool_use_id, { row, block });

  const entries: PortableEntry[] = [];
  const requests: ChargedRequest[] = [];
  /** The id of the entry that each row went into. */
  const entryOf = new Map<Row["uuid"], string>();
  function add(entry: PortableEntry, sources: Row[]): void {
    entries.push(entry);
    for (const { uuid } of sources) entryOf.set(uuid, entry.id);
  }

  function addReply(parts: Row[]): void {
    const last = parts.at(-1) as Row;
    const model = `anthropic/${last.message?.model ?? "claude"}`;
    const content = parts.flatMap(blocksOf).flatMap(replyBlock);
    if (content.length > 0) add({ kind: "assistant", id: `${last.uuid}`, content, model, stop: "end" }, parts);
    if (last.message?.usage) requests.push({ model, usage: usageOf(last.message.usage) });
    for (const call of content) {
      const answer = call.type === "call" && answers.get(call.id);
      if (!answer) continue;
      answers.delete(call.id);
      add({ ...toResult(call, answer), id: call.id }, [answer.row]);
    }
  }

  const chain = chainOf(linked);
  let preserved: string[] = [];
  for (const [index, row] of chain.entries()) {
    const parts = row.type === "assistant" && replies.get(replyKey(row));
    if (parts) {
      replies.delete(replyKey(row));
      addReply(parts);
    }
    if (row.subtype === "compact_boundary") preserved = row.compactMetadata?.preservedMessages?.uuids ?? [];
    const id = `${row.uuid}`;
    const queued = queuedText(row);
    if (queued.trim()) add({ kind: "user", id, content: toBlocks(queued), midTurn: true }, [row]);
    if (row.type !== "user") continue;
    const text = spoken(blocksOf(row));
    if (row.isCompactSummary) {
      add({ kind: "compaction", id, summary: text, kept: preserved.flatMap((uuid) => entryOf.get(uuid) ?? []) }, []);
      preserved = [];
    } else if (!row.isMeta) {
      // A command that went to the model is followed by the prompt that it stands for. Any other is left out.
      const shown = typedCommand(text);
      const next = chain[index + 1];
      const said = shown === undefined ? text : next?.isMeta ? spoken(blocksOf(next)) : "";
      if (said.trim()) add({ kind: "user", id, content: toBlocks(said), shown }, [row]);
    }
  }
  const title = rows.findLast(({ customTitle }) => customTitle)?.customTitle ?? "";
  return { format: PORTABLE_FORMAT, version: PORTABLE_VERSION, title, time: Date.now(), requests, entries };
}

/** From the start to the last row, through compactions. Where a parent's line is lost, the row before stands in. */
function chainOf(rows: Row[]): Row[] {
  const places = new Map(rows.map(({ uuid }, place) => [uuid, place]));
  const chain = new Set<Row>();
  for (let place = rows.length - 1, row = rows[place]; row && !chain.has(row); row = rows[place]) {
    chain.add(row);
    const parent = row.parentUuid ?? row.logicalParentUuid;
    place = parent ? (places.get(parent) ?? place - 1) : -1;
  }
  return [...chain].reverse();
}

function replyBlock({ type, text, thinking, id, name, input }: Block): ReplyBlock[] {
  if (type === "tool_use" && id && name) return [{ type: "call", id, name, input: isObject(input) ? input : {} }];
  if (thinking?.trim()) return [{ type: "reasoning", text: thinking }];
  return text?.trim() ? [{ type: "text", text }] : [];
}

function usageOf(usage: NonNullable<NonNullable<Row["message"]>["usage"]>): ChargedRequest["usage"] {
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  };
}
