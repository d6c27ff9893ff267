import { resolve } from "node:path";
import { oneLine } from "../platform/text.ts";
import type { Span, Style } from "./line.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
/** How often the spinner moves. */
export const SPINNER_MS = 100;
/** Outcomes stay near their subject on a wide screen. */
export const OUTCOME_COLUMN = 100;

export function spinner(now: number, animations = true): string {
  return SPINNER.charAt(animations ? Math.floor(now / SPINNER_MS) % SPINNER.length : 2);
}

/** A running clock: 12s, 1m 35s, 2h 5m. */
export function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** A finished span of time, in tenths while it is short. */
export function duration(ms: number): string {
  return ms < 9950 ? `${(Math.max(0, ms) / 1000).toFixed(1)}s` : clock(ms + 500);
}

/** 950, 36.2k, 200k, 1M. A window such as 65,536 reads as the 64k that it is sold as. */
export function tokenCount(tokens: number): string {
  const unit = tokens % 1024 === 0 && tokens % 1000 !== 0 ? 1024 : 1000;
  if (tokens < unit) return String(Math.round(tokens));
  const [value, suffix] = tokens < unit * 999.5 ? [tokens / unit, "k"] : [tokens / unit ** 2, "M"];
  return `${Number(value.toFixed(value < 100 ? 1 : 0))}${suffix}`;
}

export function percent(part: number, whole: number): string {
  return `${whole > 0 ? Math.floor((100 * part) / whole) : 0}%`;
}

/** Outside text as one safe span. */
export function phrase(text: string, style: Style = {}, columns = 400): Span {
  return { ...style, text: oneLine(text, columns).toWellFormed() };
}

export function fileLink(root: string, path: string): string {
  return Bun.pathToFileURL(resolve(root, path)).href;
}

/** A model's link may open a page or a mail, and never a file or another program. */
export function webLink(href: string): string | undefined {
  const url = URL.parse(href.startsWith("www.") ? `https://${href}` : href);
  return url && /^(https?|mailto):[!-~]{1,2000}$/.test(url.href) ? url.href : undefined;
}

export function progressBar(fraction: number, columns = 16): Span[] {
  const filled = Math.round(Math.min(1, Math.max(0, fraction || 0)) * columns);
  return [
    { text: "━".repeat(filled), fg: "accent" },
    { text: "─".repeat(columns - filled), fg: "border" },
  ];
}

/** Local time: "14:05", or "Jan 9 14:05" on another day than `now`'s. */
export function timeOfDay(time: number, now: number): string {
  const date = new Date(time);
  const day = date.toDateString();
  const clockFace = date.toTimeString().slice(0, 5);
  return day === new Date(now).toDateString() ? clockFace : `${day.slice(4, 7)} ${date.getDate()} ${clockFace}`;
}

/** "2h ago". */
export function ago(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}
