import { type InputBlock, type ReplyBlock, toBlocks } from "../protocol/content.ts";
import type { AssistantMessage, Message, ResultMessage } from "../protocol/entry.ts";
import type { Quirks } from "./quirks.ts";
import { callAsText, resultAsText } from "./text-tools.ts";
import type { Run } from "./wires/wire.ts";

export type Side = Run["side"];

/** Who a request is for, as far as its messages must change to suit. */
export interface Reader {
  spec: string;
  quirks: Quirks;
}

const IMAGE_NOTE: InputBlock = { type: "text", text: "[An image was left out here: this model cannot see images.]" };

export function sideOf({ kind }: Message, { textTools }: Quirks): Side {
  if (kind === "assistant") return kind;
  return kind === "result" && !textTools ? "results" : "user";
}

function visible(blocks: InputBlock[], { noImages }: Quirks): InputBlock[] {
  return noImages ? blocks.map((block) => (block.type === "image" ? IMAGE_NOTE : block)) : blocks;
}

function userBlocks(message: Exclude<Message, AssistantMessage>, quirks: Quirks): InputBlock[] {
  if (message.kind === "reminder") return toBlocks(message.text);
  return visible(message.kind === "result" ? resultAsText(message) : message.content, quirks);
}

/** Reasoning and signatures mean something only to the model that wrote them. */
function replayable(message: AssistantMessage, { spec, quirks }: Reader): AssistantMessage {
  const own = message.model === spec && !quirks.unsigned?.has(message);
  const content = message.content.flatMap((block): ReplyBlock[] => {
    if (block.type === "call" && quirks.textTools) return [{ type: "text", text: callAsText(block) }];
    if (own || block.type === "text") return [block];
    return block.type === "call" ? [{ ...block, opaque: undefined }] : [];
  });
  return { ...message, content };
}

/** `messages` are all of one side. */
export function toRun(messages: readonly Message[], reader: Reader, place: Pick<Run, "after" | "last">): Run {
  const { quirks } = reader;
  const side = sideOf(messages[0] as Message, quirks);
  if (side === "assistant") {
    return { side, ...place, messages: (messages as AssistantMessage[]).map((message) => replayable(message, reader)) };
  }
  if (side === "results") {
    const results = (messages as ResultMessage[]).map((result) => ({
      ...result,
      content: visible(result.content, quirks),
    }));
    return { side, ...place, messages: results };
  }
  const said = (messages as Exclude<Message, AssistantMessage>[]).map((message) => userBlocks(message, quirks));
  return { side, ...place, messages: quirks.strictRoles ? [said.flat()] : said };
}
