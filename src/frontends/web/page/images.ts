import type { ImageBlock } from "../../../protocol/content.ts";
import { Failure } from "../../../protocol/problem.ts";
import type { Composer } from "./composer.ts";
import { byId, complain } from "./dom.ts";

const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** In base64, that fits the largest request that the server takes. */
const MAX_BYTES = 20_000_000;
const TAG = /\[Attached image \d+\]/g;
/** Drafts outlive the page, so a tag is never used for a second image. */
const COUNT_KEY = "images";

/** Pasted, dropped and chosen images. Each is a tag in the draft, and is sent with whatever text holds its tag. */
export class Images {
  private readonly files = new Map<string, File>();

  constructor(private readonly composer: Composer) {
    const [form, chooser] = [byId("composer"), byId<HTMLInputElement>("image-file")];
    chooser.accept = TYPES.join();
    byId("attach").addEventListener("click", () => chooser.click());
    chooser.addEventListener("change", () => {
      this.add(chooser.files);
      chooser.value = "";
    });
    form.addEventListener("paste", (event) => {
      // Cells copied from a spreadsheet come as a picture too, and the text is what was meant.
      const hasText =
        event.clipboardData?.types.includes("text/plain") && event.clipboardData.types.includes("text/html");
      if (!hasText && this.add(event.clipboardData?.files)) event.preventDefault();
    });
    form.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    form.addEventListener("drop", (event) => this.add(event.dataTransfer?.files) && event.preventDefault());
  }

  /** Throws if one is gone, or they are too large together. */
  async in(text: string): Promise<ImageBlock[]> {
    const files = [...new Set(text.match(TAG))].map((tag) => {
      const file = this.files.get(tag);
      if (file) return file;
      throw new Failure(`This page no longer holds ${tag}.`, { fix: "Delete the tag, and attach the image again." });
    });
    if (files.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES)
      throw new Failure(`A message takes ${MAX_BYTES / 1e6} MB of images at most.`, { fix: "Delete a tag." });
    return Promise.all(files.map(async (file) => ({ type: "image", mediaType: file.type, data: await base64(file) })));
  }

  /** Says whether there were any files. */
  private add(files?: FileList | null): boolean {
    if (!files?.length) return false;
    complain();
    for (const file of files) {
      if (!TYPES.includes(file.type)) complain(`${file.name} is not a PNG, JPEG, GIF or WebP image.`);
      else if (file.size > MAX_BYTES) complain(`${file.name} is over ${MAX_BYTES / 1e6} MB.`);
      else {
        const number = Number(localStorage.getItem(COUNT_KEY)) + 1;
        localStorage.setItem(COUNT_KEY, String(number));
        const tag = `[Attached image ${number}]`;
        this.files.set(tag, file);
        this.composer.append(`${tag} `);
      }
    }
    this.composer.focus();
    return true;
  }
}

function base64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Failure(`${file.name} can no longer be read.`, { fix: "Attach it again." }));
    reader.readAsDataURL(file);
  });
}
