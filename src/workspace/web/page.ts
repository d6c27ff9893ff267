import { htmlToMarkdown } from "@mdream/js";
import { decode, decoderFor, sniffEncoding } from "../../platform/encoding.ts";
import { Failure } from "../../protocol/problem.ts";
import { type Download, MAX_DOWNLOAD_BYTES } from "./download.ts";

const HEAD_BYTES = 2048;
const MAX_PDF_TEXT_BYTES = 2_000_000;
const NOT_CONTENT = ["nav", "svg", "iframe", "template", "noscript", "select"];

/** A download as text for a model: HTML as Markdown, a PDF's text, other text as it is. */
export async function pageText(download: Download, signal: AbortSignal): Promise<string> {
  const { url, bytes, contentType, truncated } = download;
  const cut = `\n\n[Only the first ${MAX_DOWNLOAD_BYTES / 1e6} MB were fetched.]`;
  const head = bytes.toString("latin1", 0, HEAD_BYTES);
  if (head.startsWith("%PDF-") && !truncated) {
    const { pdfText } = await import("../files/pdf.ts");
    const { text, rest } = await pdfText(bytes, { maxBytes: MAX_PDF_TEXT_BYTES, signal });
    return rest ? `${text}\n\n[Pages ${rest} are left out.]` : text;
  }
  const isHtml = contentType ? /html/i.test(contentType) : /<(!doctype )?html/i.test(head);
  const text = head.startsWith("%PDF-") ? undefined : decodeBody(download, isHtml ? head : "");
  if (text === undefined) {
    throw new Failure(`${url.href} is ${truncated ? "too large" : "not text"} (${contentType || "no content type"}).`, {
      fix: "If you need the file, download it with a shell command.",
    });
  }
  return (isHtml ? markdownOf(text, url) : text) + (truncated ? cut : "");
}

/** In a browser's order: the byte order mark, the header, a meta tag, then a guess. */
function decodeBody({ bytes, contentType, truncated }: Download, htmlHead: string): string | undefined {
  const marked = sniffEncoding(bytes);
  if (marked && marked !== "utf-8") return decoderFor(marked).decode(bytes);
  const declared =
    /charset=["']?([\w:.-]+)/i.exec(contentType)?.[1] ?? /<meta[^>]+charset=["']?([\w:.-]+)/i.exec(htmlHead)?.[1];
  try {
    // A body that was cut may end within a character, which would spoil the guess.
    if (declared || (marked && truncated)) return new TextDecoder(declared as Bun.Encoding).decode(bytes);
  } catch {
    // An unknown charset is as good as none.
  }
  return decode(bytes)?.text;
}

function markdownOf(html: string, url: URL): string {
  const absolute = (name: string): HTMLRewriterTypes.HTMLRewriterElementContentHandlers => ({
    element(element) {
      const target = URL.parse(element.getAttribute(name) ?? "", url.href);
      if (target && target.protocol !== "data:") element.setAttribute(name, target.href);
      else element.removeAttribute(name);
    },
  });
  const content = new HTMLRewriter().on("a[href]", absolute("href")).on("img[src]", absolute("src")).transform(html);
  return htmlToMarkdown(content, { plugins: { filter: { exclude: NOT_CONTENT } } }).trim();
}

/** A piece of HTML as one line of plain text. */
export function plainText(html: string): string {
  return htmlToMarkdown(`<p>${html}</p>`, { format: "text" }).replace(/\s+/g, " ").trim();
}
