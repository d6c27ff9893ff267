import type { ContentBlock, EmbeddedResourceResource } from "@agentclientprotocol/sdk";
import { fitImage } from "../../platform/image.ts";
import { relativeIfInside } from "../../platform/paths.ts";
import type { InputBlock } from "../../protocol/content.ts";
import { toProblem, UsageFailure } from "../../protocol/problem.ts";
import { attachmentText } from "../../protocol/requests/composer.ts";
import type { Submission } from "../../protocol/turn.ts";

/** Lines, as editors put them in a link: `#L3`, `#L3:9`, `#L3-L9`. */
const LINES = /^#L(\d+)(?:[:-]L?(\d+))?$/;

/** An editor cuts a prompt at each mention. This puts it together again, as it would be typed in the terminal. */
export async function toSubmission(blocks: ContentBlock[], cwd: string): Promise<Submission> {
  let text = "";
  /** The same, less what came with its content and so need not be read. */
  let mentions = "";
  let afterMention = false;
  const attached: InputBlock[] = [];
  for (const block of blocks) {
    if (block.type === "audio") throw new UsageFailure("Chanto takes no audio in a prompt.");
    if (block.type === "image") {
      attached.push(await image(block.data));
      continue;
    }
    const isText = block.type === "text";
    const piece = isText ? block.text : mention(block.type === "resource" ? block.resource.uri : block.uri, cwd);
    const touches = text !== "" && !/\s/.test(text.slice(-1)) && /^\S/.test(piece);
    const gap = !touches ? "" : isText && !afterMention ? "\n" : " ";
    text += gap + piece;
    if (block.type === "resource") attached.push(await embedded(block.resource, cwd));
    else mentions += gap + piece;
    afterMention = !isText;
  }
  const typed: InputBlock[] = text.trim() ? [{ type: "text", text }] : [];
  if (typed.length + attached.length === 0) throw new UsageFailure("The prompt is empty.");
  const shown = attached.some(({ type }) => type === "text") ? text : undefined;
  return { content: [...typed, ...attached], shown, mentions };
}

/** Undefined for what is not a file on this machine. */
function fileOf(uri: string, cwd: string): { path: string; lines: string } | undefined {
  try {
    const url = new URL(uri);
    const [, from, to = from] = LINES.exec(url.hash) ?? [];
    return { path: relativeIfInside(cwd, Bun.fileURLToPath(url)) || ".", lines: from ? `:${from}-${to}` : "" };
  } catch {
    return undefined;
  }
}

function mention(uri: string, cwd: string): string {
  const file = fileOf(uri, cwd);
  return file ? `@${/\s/.test(file.path) ? `"${file.path}"` : file.path}${file.lines}` : uri;
}

async function embedded(resource: EmbeddedResourceResource, cwd: string): Promise<InputBlock> {
  const file = fileOf(resource.uri, cwd);
  const name = file ? file.path + file.lines : resource.uri;
  if ("text" in resource) return { type: "text", text: attachmentText(name, resource.text) };
  if (resource.mimeType?.startsWith("image/")) return image(resource.blob);
  throw new UsageFailure(`${name} is neither text nor an image.`, { fix: "Give its path, and the model can read it." });
}

async function image(base64: string): Promise<InputBlock> {
  try {
    return (await fitImage(Buffer.from(base64, "base64"))).block;
  } catch (error) {
    throw new UsageFailure(`An image in the prompt cannot be read: ${toProblem(error).message}`);
  }
}
