import type { Portable } from "../../protocol/portable.ts";

const OPEN = '<script type="application/json" id="chanto-session">';
const CLOSE = "</script>";

/** A data block for a page. With no "<" in it, nothing can end it early or pose as another. */
export function embed(portable: Portable): string {
  return OPEN + JSON.stringify(portable).replaceAll("<", "\\u003c") + CLOSE;
}

/** The JSON in a page's data block. */
export function embedded(page: string): string | undefined {
  const start = page.lastIndexOf(OPEN);
  const end = page.indexOf(CLOSE, start);
  return start < 0 || end < 0 ? undefined : page.slice(start + OPEN.length, end);
}
