import { type InputBlock, toBlocks } from "../../../protocol/content.ts";

/** One prompt, from the sections that are not empty. */
export function promptOf(sections: string[]): InputBlock[] {
  const texts = sections.filter(Boolean).map((section) => section.trim());
  return toBlocks(texts.join("\n\n"));
}
