import type { BlobResourceContents, ContentBlock, TextResourceContents } from "@modelcontextprotocol/client";
import { fitImage } from "../../platform/image.ts";
import { type InputBlock, textOf } from "../../protocol/content.ts";

const MOST_IMAGES = 20;

/** A server's content as a model takes it: all the text in one block, then the images. */
export async function fromContent(content: readonly ContentBlock[]): Promise<InputBlock[]> {
  const blocks: InputBlock[] = [];
  let images = 0;
  for (const part of content) {
    const block = await convert(part, images < MOST_IMAGES);
    if (block.type === "image") images++;
    blocks.push(block);
  }
  const text = textOf(blocks) || (images > 0 ? "" : "(no content)");
  return [...(text ? [{ type: "text", text } as const] : []), ...blocks.filter(({ type }) => type === "image")];
}

export function fromResources(contents: (TextResourceContents | BlobResourceContents)[]): Promise<InputBlock[]> {
  return fromContent(contents.map((resource) => ({ type: "resource", resource })));
}

async function convert(part: ContentBlock, takesImage: boolean): Promise<InputBlock> {
  if (part.type === "text") return { type: "text", text: part.text };
  if (part.type === "resource_link")
    return { type: "text", text: [`Resource ${part.uri}`, part.name, part.description].filter(Boolean).join(" · ") };
  if (part.type !== "resource") return fromBytes(part.data, part.mimeType, takesImage);
  const { resource } = part;
  return "text" in resource
    ? { type: "text", text: resource.text }
    : fromBytes(resource.blob, resource.mimeType ?? "binary data", takesImage);
}

async function fromBytes(base64: string, mediaType: string, takesImage: boolean): Promise<InputBlock> {
  const bytes = Buffer.from(base64, "base64");
  if (/^text\/|[/+](json|xml)\b/.test(mediaType)) return { type: "text", text: bytes.toString() };
  const image = takesImage && mediaType.startsWith("image/") && (await fitImage(bytes).catch(() => undefined));
  return image ? image.block : { type: "text", text: `(${bytes.length} bytes of ${mediaType}, which cannot be shown)` };
}
