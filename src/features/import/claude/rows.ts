import * as z from "zod";
import { isObject, jsonIn } from "../../../protocol/json.ts";
import { IMAGE_LEFT_OUT } from "../../../protocol/portable.ts";

const word = z.string().nullish();
const tokens = z.number().min(0).max(1e9).catch(0);

const blockSchema = z.object({
  type: z.string(),
  text: word,
  thinking: word,
  id: word,
  name: word,
  input: z.unknown().optional(),
  tool_use_id: word,
  is_error: z.boolean().nullish(),
  content: z.unknown().optional(),
});
const contentSchema = z.union([z.string(), z.array(blockSchema)]);

const rowSchema = z.object({
  type: z.string(),
  subtype: word,
  uuid: word,
  parentUuid: word,
  logicalParentUuid: word,
  requestId: word,
  cwd: word,
  gitBranch: word,
  customTitle: word,
  lastPrompt: word,
  isSidechain: z.boolean().nullish(),
  isMeta: z.boolean().nullish(),
  isCompactSummary: z.boolean().nullish(),
  toolUseResult: z.unknown().optional(),
  attachment: z.object({ type: word, commandMode: word, prompt: z.unknown().optional() }).nullish(),
  compactMetadata: z.object({ preservedMessages: z.object({ uuids: z.array(z.string()) }).nullish() }).nullish(),
  message: z
    .object({
      id: word,
      model: word,
      content: contentSchema,
      usage: z
        .object({
          input_tokens: tokens,
          output_tokens: tokens,
          cache_read_input_tokens: tokens,
          cache_creation_input_tokens: tokens,
        })
        .nullish(),
    })
    .optional(),
});

/** One line of a Claude Code transcript. */
export type Row = z.infer<typeof rowSchema>;
export type Block = z.infer<typeof blockSchema>;

const OFF_CHAIN = ["custom-title", "last-prompt"];
const INJECTED = /^\s*(?:<(?:system-reminder|local-command-\w+)>|\[Request interrupted by user)/;

/** The rows that matter to a conversation, and the numbers of the lines that are damaged. */
export function parseRows(text: string): { rows: Row[]; unreadable: number[] } {
  const rows: Row[] = [];
  const unreadable: number[] = [];
  for (const [index, line] of text.split("\n").entries()) {
    if (!line.trim()) continue;
    const json = line.trimStart().startsWith("{") ? jsonIn(line) : undefined;
    if (isObject(json) && !("parentUuid" in json) && !OFF_CHAIN.includes(json.type as string)) continue;
    const row = json === undefined ? undefined : rowSchema.safeParse(json).data;
    if (!row) unreadable.push(index + 1);
    else if (!row.isSidechain) rows.push(row);
  }
  return { rows, unreadable };
}

export function blocksOf({ message }: Row): Block[] {
  return typeof message?.content === "string" ? [{ type: "text", text: message.content }] : (message?.content ?? []);
}

/** What a person or a tool said, without what Claude Code added for its model. */
export function spoken(blocks: Block[]): string {
  return blocks
    .flatMap(({ type, text }) => (type === "image" ? IMAGE_LEFT_OUT : text && !INJECTED.test(text) ? text : []))
    .join("\n");
}

function textIn(content: unknown): string {
  const parsed = contentSchema.safeParse(content).data ?? "";
  return typeof parsed === "string" ? parsed : spoken(parsed);
}

/** What the user typed while a turn was running, which is saved as an attachment. */
export function queuedText({ attachment }: Row): string {
  return attachment?.type === "queued_command" && attachment.commandMode === "prompt" ? textIn(attachment.prompt) : "";
}

export function resultText({ content }: Block): string {
  const text = textIn(content);
  const added = text.trimEnd().endsWith("</system-reminder>") ? text.lastIndexOf("<system-reminder>") : -1;
  return added > 0 ? text.slice(0, added).trimEnd() : text;
}

/** A slash command as it was typed, given its row's text. */
export function typedCommand(text: string): string | undefined {
  if (!text.startsWith("<command-")) return undefined;
  const inside = (tag: string): string => text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0] ?? "";
  return `${inside("command-name")} ${inside("command-args")}`.trim();
}
