import { type BookedRequest, promptTokens } from "../../protocol/usage.ts";
import type { Upheaval } from "../../store/entries.ts";
import type { Waste } from "./waste.ts";

/** Providers cache nothing shorter, and round what they do cache down. */
const SMALLEST_BREAK_TOKENS = 1024;
const SMALLEST_BREAK_SHARE = 0.1;
/** The shortest time for which hosted providers keep a prompt. */
const CACHE_LIFE_MS = 5 * 60_000;

const CAUSES = {
  model: ["the model changed", "Switch models between tasks, after /clear or /compact."],
  system: ["the system prompt changed", "Choose the output style and /quiet before you start."],
  tools: ["the tool list changed", "Connect MCP servers and plugins before you start."],
  think: ["thinking was switched", "Set /think before you start."],
  effort: ["the effort changed", "Set /effort before you start."],
  compaction: ["the conversation was compacted", "Use /clear between unrelated tasks, so that less needs compacting."],
  "context-edit": [
    "old results were removed from the context",
    "Keep outputs small, or use a model with a larger window.",
  ],
  rewind: ["the conversation was rewound", "Correct small mistakes with a new prompt."],
  expired: ["it had probably expired in a pause of over 5 minutes", "Run /compact before a long pause."],
  displaced: [
    "a subagent or side request probably took its place",
    "Give a local server more slots, or subagents another model.",
  ],
  unknown: [
    "the server dropped it, though nothing had changed",
    "Check that a proxy sends each request to the same server.",
  ],
} as const;

type Cause = keyof typeof CAUSES;

/** The main conversation's requests that paid again for a prompt which the server had already seen. */
export function cacheBreaks(requests: readonly BookedRequest[], upheavals: readonly Upheaval[]): Waste[] {
  // Some servers never report a cache, and nothing can be said of those.
  const caching = new Set(
    requests.filter(({ usage }) => usage.cacheRead + usage.cacheWrite > 0).map(({ model }) => model),
  );
  const found: Waste[] = [];
  let before: BookedRequest | undefined;
  let displaced = false;
  let next = 0;
  for (const request of requests) {
    const { model, usage, time, agent, setup } = request;
    if (agent !== undefined || !setup) {
      displaced ||= model === before?.model && usage.costUsd === 0;
      continue;
    }
    const between = new Set<Cause>();
    for (let one = upheavals[next]; one && one.time < time; one = upheavals[++next]) between.add(one.kind);
    if (before && (caching.has(model) || caching.has(before.model))) {
      const reusable = Math.min(promptTokens(before.usage), promptTokens(usage));
      const tokens = reusable - usage.cacheRead;
      if (tokens >= Math.max(SMALLEST_BREAK_TOKENS, SMALLEST_BREAK_SHARE * reusable)) {
        const known = [...changes(before, request), ...between];
        const expired = time - before.time > CACHE_LIFE_MS && usage.costUsd !== 0;
        const [cause = expired ? "expired" : displaced ? "displaced" : "unknown", ...others] = known;
        const why = [cause, ...others].map((one) => CAUSES[one][0]).join(" and ");
        found.push({ what: `Cache break: ${why}`, fix: CAUSES[cause][1], tokens });
      }
    }
    before = request;
    displaced = false;
  }
  return found;
}

function changes(before: BookedRequest, after: BookedRequest): Cause[] {
  if (before.model !== after.model) return ["model"];
  return (["system", "tools", "think", "effort"] as const).filter(
    (part) => before.setup?.[part] !== after.setup?.[part],
  );
}
