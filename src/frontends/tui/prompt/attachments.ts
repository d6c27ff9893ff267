import { statSync } from "node:fs";
import { resolvePath } from "../../../platform/paths.ts";
import { plural } from "../../../platform/text.ts";
import { type ImageBlock, textOf } from "../../../protocol/content.ts";
import type { Submission } from "../../../protocol/turn.ts";
import { withEmoji } from "../../../view/emoji.ts";

export const TAG = /\[(?:Pasted text #\d+ \+\d+ lines?|Image #\d+)\]/g;

/** A paste is large once it is over either. */
const LARGE = { lines: 5, characters: 800 };
const IMAGE_FILE = /\.(png|jpe?g|gif|webp|bmp)$/i;

/** The image file that a paste names, in any of the ways that terminals write a dropped file. */
export function pastedImagePath(pasted: string, cwd: string): string | undefined {
  const bare = pasted.trim().replace(/^(['"])(.*)\1$/, "$2");
  if (!IMAGE_FILE.test(bare) || bare.includes("\n")) return undefined;
  // A relative name is more likely a word of the sentence than a dropped file.
  if (!/^(\/|~\/|\.\.?\/|file:\/\/|[a-z]:\\)/i.test(bare)) return undefined;
  try {
    const written = bare.startsWith("file://") ? [Bun.fileURLToPath(bare)] : [bare, bare.replace(/\\(.)/g, "$1")];
    return written
      .map((path) => resolvePath(cwd, path))
      .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  } catch {
    // Not a path after all.
    return undefined;
  }
}

/** What the tags in a draft stand for. */
export class Attachments {
  private readonly pastes = new Map<string, string>();
  private readonly images = new Map<string, Promise<ImageBlock | undefined>>();
  /** Pastes that went in as plain text. They are sent as they came, shortcodes and all. */
  private verbatim: string[] = [];

  /** What to put in the draft for pasted text. */
  paste(text: string, collapse: boolean): string {
    const lines = text.trimEnd().split("\n").length;
    if (!collapse || (lines <= LARGE.lines && text.length <= LARGE.characters)) {
      if (text.includes(":")) this.verbatim.push(text.trim());
      return text;
    }
    const tag = `[Pasted text #${this.pastes.size + 1} +${plural(lines, "line")}]`;
    this.pastes.set(tag, text);
    return tag;
  }

  /** The tag goes in at once; sending waits for the image. */
  addImage(image: Promise<ImageBlock | undefined>): string {
    const tag = `[Image #${this.images.size + 1}]`;
    this.images.set(tag, image);
    return tag;
  }

  pasteBehind(tag: string): string | undefined {
    return this.pastes.get(tag);
  }

  expand(draft: string): string {
    return draft.replace(TAG, (tag) => this.pastes.get(tag) ?? tag);
  }

  async submission(draft: string): Promise<Submission> {
    const { verbatim } = this;
    this.verbatim = [];
    const shown = await withEmoji(draft, verbatim);
    const images = await Promise.all([...new Set(shown.match(TAG))].map((tag) => this.images.get(tag)));
    const text = this.expand(shown);
    return {
      content: [{ type: "text", text }, ...images.filter((image) => image !== undefined)],
      ...(text !== shown && { shown }),
      // A pasted log that happens to start with "!" or "#" is no command.
      ...(shown.search(TAG) === 0 && { literal: true }),
    };
  }

  /** The draft that gives this submission again. */
  draftOf({ shown, content }: Submission): string {
    return shown !== undefined && this.expand(shown) === textOf(content) ? shown : textOf(content);
  }
}
