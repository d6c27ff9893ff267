import { toBlocks } from "../../protocol/content.ts";
import { type Compaction, type Entry, isMessage, type Logged, type Message } from "../../protocol/entry.ts";
import type { PortableEntry, Summary } from "../../protocol/portable.ts";

/** Entries for a new log. Every id is new, so none can refer to a checkpoint or to anything else on this machine. */
export function toEntries(portable: readonly PortableEntry[]): Entry[] {
  const time = Date.now();
  const stamp = (): { id: string; time: number } => ({ id: crypto.randomUUID(), time });
  const entries: Entry[] = [];
  const messages = new Map<string, Logged<Message>>();
  const calls = new Map<string, string>();
  const lastSummary = portable.findLast(({ kind }) => kind === "compaction");
  const named = (ids: string[]): Logged<Message>[] => [...new Set(ids)].flatMap((id) => messages.get(id) ?? []);

  function newCall(id: string): string {
    const fresh = `call_${crypto.randomUUID().replaceAll("-", "")}`;
    calls.set(id, fresh);
    return fresh;
  }

  function compaction(entry: Summary): Compaction {
    const content = toBlocks(`Earlier messages were replaced by this summary:\n\n${entry.summary}`);
    // Kept messages are stored again, so with many compactions a small file could fill the disk.
    const kept = entry === lastSummary ? named(entry.kept) : [];
    const messages = [{ kind: "user", content, automatic: true, ...stamp() } as const, ...kept];
    return { kind: "compaction", trigger: "auto", summary: entry.summary, tokensBefore: 0, messages };
  }

  function convert(entry: PortableEntry): Entry | undefined {
    switch (entry.kind) {
      case "user":
        return { ...entry, ...stamp() };
      case "assistant": {
        const content = entry.content.map((block) =>
          block.type === "call" ? { ...block, id: newCall(block.id), name: toolName(block.name) } : block,
        );
        return { ...entry, content, ...stamp() };
      }
      case "result":
      case "changes": {
        const callId = calls.get(entry.callId);
        const name = entry.kind === "result" && { name: toolName(entry.name) };
        return callId === undefined ? undefined : { ...entry, ...name, callId, ...stamp() };
      }
      case "compaction":
        return { ...compaction(entry), ...stamp() };
      case "context-edit":
        return undefined;
    }
  }

  for (const source of portable) {
    const entry = convert(source);
    if (entry) entries.push(entry);
    if (entry && isMessage(entry)) messages.set(source.id, entry);
  }
  // Each edit costs a pass over the context, so they become one.
  const edits = portable.filter((entry) => entry.kind === "context-edit");
  const ids = (list: "blank" | "drop"): string[] => named(edits.flatMap((edit) => edit[list])).map(({ id }) => id);
  if (edits.length > 0) entries.push({ kind: "context-edit", blank: ids("blank"), drop: ids("drop"), ...stamp() });
  return entries;
}

/** As every wire accepts it. */
function toolName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "unknown";
}
