import { getDocumentProxy } from "unpdf";
import { clipMiddle, plural } from "../../platform/text.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { fingerprint, readBytes } from "./disk.ts";
import { refuseVastStreams } from "./pdf-streams.ts";
import type { Reading, ReadOptions } from "./read.ts";

const MAX_PDF_BYTES = 100_000_000;

export interface PdfText {
  text: string;
  pagesRead: number;
  totalPages: number;
  /** The pages that were asked for but did not fit, such as "8-20". */
  rest?: string;
}

export async function readPdf(filePath: string, size: number, options: ReadOptions): Promise<Reading> {
  if (size > MAX_PDF_BYTES) {
    throw new Failure(`${filePath} is over ${MAX_PDF_BYTES / 1e6} MB.`, { fix: "Extract its text with `pdftotext`." });
  }
  const bytes = readBytes(filePath, size);
  const { text, pagesRead, totalPages, rest } = await pdfText(bytes, options);
  return {
    content: rest ? `${text}\n[Continue with pages "${rest}".]` : text,
    summary: `${pagesRead} of ${plural(totalPages, "page")}`,
    data: { type: "pdf", file: { filePath, originalSize: size } },
    fingerprint: fingerprint(bytes),
  };
}

/** The text of as many of the wanted pages as fit. */
export async function pdfText(bytes: Uint8Array, { pages, maxBytes, signal }: ReadOptions): Promise<PdfText> {
  refuseVastStreams(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  // At any other verbosity pdf.js writes warnings to the terminal.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: unknown) => {
    throw new Failure(`The PDF cannot be opened: ${toProblem(error).message}`, {
      fix: "It may be damaged or need a password. Ask the user for a readable copy.",
    });
  });
  try {
    const [first, last] = pageRange(pages, pdf.numPages);
    const parts: string[] = [];
    let room = maxBytes;
    for (let number = first; number <= last; number++) {
      signal?.throwIfAborted();
      const { items } = await (await pdf.getPage(number)).getTextContent();
      const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
      const part = `[Page ${number} of ${pdf.numPages}]\n${text.trim() || "(No text: the page may be a scan.)"}`;
      room -= Buffer.byteLength(part) + 2;
      if (room < 0 && parts.length > 0) break;
      parts.push(clipMiddle(part, maxBytes));
    }
    const next = first + parts.length;
    const rest = next <= last ? `${next}-${last}` : undefined;
    return { text: parts.join("\n\n"), pagesRead: parts.length, totalPages: pdf.numPages, rest };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function pageRange(pages: string | undefined, total: number): [number, number] {
  if (!pages?.trim()) return [1, total];
  const [, from, dash, to] = /^\s*(\d+)\s*(?:([-–])\s*(\d*)\s*)?$/.exec(pages) ?? [];
  const first = Number(from);
  const last = dash ? Math.min(Number(to || total), total) : first;
  if (first >= 1 && first <= last && last <= total) return [first, last];
  throw new Failure(`"${pages}" is not a range of this PDF's ${plural(total, "page")}.`, {
    fix: `Give one page or one range, such as "1" or "1-${total}".`,
  });
}
