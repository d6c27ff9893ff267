import type { View } from "../../protocol/view.ts";
import { clock } from "../../view/format.ts";

/** Anthropic's headers, and OpenAI's, which most other providers copy. */
const REMAINING = /^(?:anthropic-ratelimit-(.+)-remaining|x-ratelimit-remaining-(.+))$/;

/** The rate limits that a provider stated with its last reply. */
export function providerLimits(provider: string, headers: Headers, now: number): View {
  const rows = [...headers].flatMap(([header, left]) => {
    const [, anthropic, other] = REMAINING.exec(header) ?? [];
    const name = anthropic ?? other;
    if (!name) return [];
    const [limit, reset] = ["limit", "reset"].map((part) => headers.get(header.replace("remaining", part)));
    return [[name.replaceAll("-", " "), limit ? `${left} of ${limit}` : left, resetText(reset ?? "", now)]];
  });
  return rows.length > 0
    ? { kind: "table", title: `Limits of ${provider}, at its last reply`, columns: ["Limit", "Left", "Resets"], rows }
    : { kind: "text", text: `The last reply from ${provider} stated no rate limits.`, tone: "dim" };
}

/** A time such as 2027-01-02T13:00:00Z, or a wait such as 6m0s or, in seconds, 45.5. */
function resetText(reset: string, now: number): string {
  if (/^\d+(?:\.\d+)?$/.test(reset)) return `after ${clock(Number(reset) * 1000 + 999)}`;
  if (!/^\d{4}-/.test(reset)) return reset && `after ${reset}`;
  const wait = Date.parse(reset) - now;
  return wait > 0 ? `in ${clock(wait + 999)}` : "by now";
}
