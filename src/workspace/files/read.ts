import { extname } from "node:path";
import { decode, decoderFor, sniffEncoding } from "../../platform/encoding.ts";
import { MAX_WHOLE_FILE_BYTES } from "../../platform/input.ts";
import { plural } from "../../platform/text.ts";
import type { InputBlock } from "../../protocol/content.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { fingerprint, missing, readBytes, readWhole, statFile } from "./disk.ts";
import { countLines, numbered, type Page, Pager, pageNotes, pageOf, type Range } from "./pager.ts";

export interface ReadOptions extends Range {
  /** PDF pages, such as "3" or "1-5". */
  pages?: string;
  signal?: AbortSignal;
}

/** A file as a model gets it. */
export interface Reading {
  content: string | InputBlock[];
  summary: string;
  /** In the shape of Claude Code's Read result. */
  data: JsonObject;
  /** Absent for a file that is too large to edit. */
  fingerprint?: string;
}

const IMAGE_EXTENSIONS = [".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".avif"];
const HEAD_BYTES = 8192;

/** Reads text, an image, a PDF or a notebook. Throws a `Failure` for anything else. */
export async function readFile(path: string, options: ReadOptions): Promise<Reading> {
  const stats = statFile(path);
  if (!stats) throw missing(path);
  const extension = extname(path).toLowerCase();
  if (extension === ".pdf") return (await import("./pdf.ts")).readPdf(path, stats.size, options);
  const isImage = IMAGE_EXTENSIONS.includes(extension);
  if (stats.size > MAX_WHOLE_FILE_BYTES && !isImage) return readLarge(path, options);

  const bytes = (isImage && readWhole(path)) || readBytes(path, stats.size);
  const reading = isImage
    ? await (await import("./image.ts")).readImage(bytes, path)
    : await readText(path, bytes, options);
  return { ...reading, fingerprint: fingerprint(bytes) };
}

async function readText(path: string, bytes: Buffer, range: Range): Promise<Reading> {
  const file = decode(bytes);
  if (!file) throw binary(path);
  if (/\.ipynb$/i.test(path)) {
    const notebook = await (await import("./notebook-view.ts")).readNotebook(path, file.text, range);
    if (notebook) return notebook;
  }
  const page = pageOf(file.text, range);
  const notes = file.encoding === "windows-1252" ? ["[Not UTF-8: shown as Windows-1252. Edits keep its bytes.]"] : [];
  return textReading(path, page, page.more ? countLines(file.text) : page.linesSeen, notes);
}

async function readLarge(path: string, options: ReadOptions): Promise<Reading> {
  const encoding = sniffEncoding(readBytes(path, HEAD_BYTES));
  if (!encoding) throw binary(path);
  const decoder = decoderFor(encoding);
  const pager = new Pager(options);
  for await (const chunk of Bun.file(path).stream()) {
    options.signal?.throwIfAborted();
    if (!pager.push(decoder.decode(chunk, { stream: true }))) break;
  }
  const page = pager.finish();
  return textReading(path, page, page.more ? undefined : page.linesSeen, []);
}

function textReading(filePath: string, page: Page, totalLines: number | undefined, notes: string[]): Reading {
  const { lines, startLine } = page;
  return {
    content: [numbered(lines, startLine), ...pageNotes(page, totalLines), ...notes].filter(Boolean).join("\n"),
    summary: plural(lines.length, "line"),
    data: {
      type: "text",
      file: { filePath, content: lines.join("\n"), numLines: lines.length, startLine, totalLines },
    },
  };
}

function binary(path: string): Failure {
  return new Failure(`${path} is a binary file.`, { fix: "Inspect it with a shell command such as `file` or `xxd`." });
}
