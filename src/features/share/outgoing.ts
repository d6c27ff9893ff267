import { oneLine } from "../../platform/text.ts";
import { type InputBlock, type ReplyBlock, toBlocks } from "../../protocol/content.ts";
import { type Entry, typedText, withoutAttachments } from "../../protocol/entry.ts";
import { mapStrings } from "../../protocol/json.ts";
import {
  IMAGE_LEFT_OUT,
  PORTABLE_FORMAT,
  PORTABLE_VERSION,
  type Portable,
  type PortableEntry,
} from "../../protocol/portable.ts";
import type { FileChange } from "../../protocol/view.ts";
import type { Log } from "../../store/log.ts";
import { scrubber } from "../secrets/outward.ts";

const TITLE_COLUMNS = 120;
const OUTPUT_LEFT_OUT = toBlocks("[The output was left out.]");

export function portableOf(log: Log): Portable {
  const entries = log.all("user", "assistant", "result", "changes", "compaction", "context-edit");
  const prompt = entries.find((entry) => entry.kind === "user");
  return {
    format: PORTABLE_FORMAT,
    version: PORTABLE_VERSION,
    // The whole prompt: the stored start of it may end in the middle of a secret.
    title: log.info.title ?? (prompt ? typedText(prompt) : ""),
    time: entries[0]?.time ?? Date.now(),
    model: entries.findLast((entry) => entry.kind === "assistant")?.model,
    requests: log.requests(),
    entries: entries.map(portableEntry),
  };
}

function portableEntry({ time: _, ...entry }: Exclude<Entry, { kind: "state" | "reminder" }>): PortableEntry {
  switch (entry.kind) {
    case "user":
      return { ...entry, content: withoutImages(entry.content) };
    case "assistant":
      return { ...entry, content: entry.content.map(unsigned), usage: undefined };
    case "result": {
      const display = entry.display && { ...entry.display, data: undefined };
      return { ...entry, content: withoutImages(entry.content), display };
    }
    case "compaction":
      return { kind: "compaction", id: entry.id, summary: entry.summary, kept: entry.messages.map(({ id }) => id) };
    default:
      return entry;
  }
}

function withoutImages(blocks: InputBlock[]): InputBlock[] {
  return blocks.map((block) => (block.type === "image" ? { type: "text", text: IMAGE_LEFT_OUT } : block));
}

function unsigned(block: ReplyBlock): ReplyBlock {
  return block.type === "text" ? block : { ...block, opaque: undefined };
}

export function withoutToolOutput(portable: Portable): Portable {
  const entries = portable.entries.map((entry): PortableEntry => {
    if (entry.kind === "user") return { ...entry, content: withoutAttachments(entry.content) };
    const bare = withFiles(entry, (file) => ({ ...file, hunks: [] }));
    if (bare.kind !== "result") return bare;
    return { ...bare, content: OUTPUT_LEFT_OUT, display: bare.display && { ...bare.display, view: undefined } };
  });
  return { ...portable, entries };
}

/** With secrets, the home folder's path and terminal codes out of every string. */
export function scrubbed(portable: Portable, redact: (text: string) => string): Portable {
  const clean = scrubber(redact);
  // A hunk with a secret that spans several lines goes whole, as its line numbers would no longer hold.
  const lineCount = (text: string): number => text.split("\n").length;
  const safe = (file: FileChange): FileChange => ({
    ...file,
    hunks: file.hunks.filter(({ lines }) => {
      const text = lines.map((line) => line.slice(1)).join("\n");
      return lineCount(clean(text)) === lineCount(text);
    }),
  });
  const result = mapStrings({ ...portable, entries: portable.entries.map((entry) => withFiles(entry, safe)) }, clean);
  return { ...result, title: oneLine(result.title, TITLE_COLUMNS) || "Untitled" };
}

function withFiles(entry: PortableEntry, change: (file: FileChange) => FileChange): PortableEntry {
  if (entry.kind === "changes") return { ...entry, files: entry.files.map(change) };
  if (entry.kind !== "result" || !entry.display) return entry;
  const { view, changes = view?.kind === "diff" ? view.files : undefined } = entry.display;
  const display = { ...entry.display, view: view?.kind === "diff" ? undefined : view, changes: changes?.map(change) };
  return { ...entry, display };
}
