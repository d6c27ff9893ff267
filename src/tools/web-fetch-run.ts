import type { ToolContext, ToolOutput } from "../agent/tool.ts";
import { readImage } from "../workspace/files/image.ts";
import { type Download, download } from "../workspace/web/download.ts";
import { systemNetwork } from "../workspace/web/network.ts";
import { pageText } from "../workspace/web/page.ts";

interface Page extends Pick<Download, "url" | "status" | "statusText"> {
  size: number;
  text: string;
}

const PAGES_KEPT = 3;
const ERROR_PAGE_CHARS = 2000;

/** The latest pages that came in parts, so that every part is of the same text. */
function longPages(): Map<string, Page> {
  return new Map();
}

export async function runWebFetch(url: URL, offset: number, context: ToolContext): Promise<ToolOutput> {
  const { agent, signal, authorize, maxBytes } = context;
  const started = performance.now();
  const kept = agent.use(longPages);
  let page = offset > 0 ? kept.get(url.href) : undefined;
  if (!page) {
    const got = await download(url, { network: agent.use(systemNetwork), signal, authorize });
    if (/^image\/(?!svg)/.test(got.contentType) && got.status < 400) {
      const { content, summary } = await readImage(got.bytes, got.url.href);
      return { content, display: { summary } };
    }
    const { status, statusText } = got;
    page = { url: got.url, status, statusText, size: got.bytes.length, text: await pageText(got, signal) };
  }

  const isError = page.status >= 400;
  const maxChars = isError ? ERROR_PAGE_CHARS : agent.settings.web.fetch_max_chars;
  const part = partOf(page.text, offset, maxChars, maxBytes);
  const end = offset + part.length;
  const statusLine = `HTTP ${page.status} ${page.statusText}`.trim();
  const lines = [
    part ||
      (offset > 0 ? `[The page ends at ${page.text.length}.]` : "[The page has no text. It may need JavaScript.]"),
  ];
  if (page.url.href !== url.href) lines.unshift(`[Redirected to ${page.url.href}]`);
  if (isError) lines.unshift(`${statusLine}. Check the URL, or use another source.`);
  else if (end < page.text.length) {
    lines.push(`[Characters ${offset}-${end} of ${page.text.length}. Continue with offset ${end}.]`);
    kept.delete(url.href);
    kept.set(url.href, page);
    for (const old of [...kept.keys()].slice(0, -PAGES_KEPT)) kept.delete(old);
  }
  const durationMs = Math.round(performance.now() - started);
  return {
    content: lines.join("\n"),
    isError,
    display: {
      summary: `${statusLine} · ${Math.ceil(page.size / 1000)} KB`,
      data: {
        bytes: page.size,
        code: page.status,
        codeText: page.statusText,
        result: part,
        durationMs,
        url: page.url.href,
      },
    },
  };
}

/** As much as fits both limits, ending between characters. */
function partOf(text: string, offset: number, maxChars: number, maxBytes: number): string {
  const splitsPair = (text.codePointAt(offset + maxChars - 1) ?? 0) > 0xffff;
  const wanted = text.slice(offset, offset + maxChars + (splitsPair ? 1 : 0));
  return wanted.slice(0, new TextEncoder().encodeInto(wanted, new Uint8Array(maxBytes)).read);
}
