import { messageTokens } from "../../agent/context.ts";
import { oneLine } from "../../platform/text.ts";
import { textOf } from "../../protocol/content.ts";
import type { Entry, ResultMessage } from "../../protocol/entry.ts";
import { promptTokens } from "../../protocol/usage.ts";
import { percent } from "../../view/format.ts";

/** One occasion on which tokens were spent for nothing. Those that say the same are added up. */
export interface Waste {
  what: string;
  fix: string;
  tokens: number;
}

const LARGE_SHARE = 0.1;
/** In a short conversation, any output is a large share. */
const SMALLEST_LARGE_TOKENS = 2000;
const LABEL_COLUMNS = 40;

const named = ({ name, label }: ResultMessage): string => `${name}(${oneLine(label, LABEL_COLUMNS)})`;

/** Large outputs, reads of what the model already had, and failed commands run again with nothing changed. */
export function toolWaste(entries: readonly Entry[]): Waste[] {
  const peak = entries.reduce(
    (most, entry) => Math.max(most, entry.kind === "assistant" && entry.usage ? promptTokens(entry.usage) : 0),
    0,
  );
  const found: Waste[] = [];
  const read = new Set<number | bigint>();
  const failed = new Set<string>();
  for (const entry of entries) {
    if (entry.kind === "compaction" || entry.kind === "context-edit") read.clear();
    // Between two prompts, the user may have changed anything.
    if (entry.kind === "changes" || entry.kind === "user") failed.clear();
    if (entry.kind !== "result") continue;
    const { category, status, label, display } = entry;
    const tokens = messageTokens(entry);
    const copy = category === "read" && status === "ok" ? Bun.hash(label + textOf(entry.content)) : undefined;
    const fails = category === "shell" && (status === "failed" || Boolean(display?.exitCode));

    if (copy !== undefined && read.has(copy)) {
      const fix = "Tell the model to work from what it has already read.";
      found.push({ what: `${named(entry)} was repeated with no change`, fix, tokens });
    } else if (fails && failed.has(label)) {
      const fix = "Step in with the cause, or put the right command in AGENTS.md.";
      found.push({ what: `${named(entry)} failed again with nothing changed`, fix, tokens });
    } else if (tokens >= SMALLEST_LARGE_TOKENS && tokens > LARGE_SHARE * peak) {
      const fix =
        category === "shell"
          ? "Ask for a quieter command, or for its output to be filtered."
          : "Ask for a search or a range of lines, or hand the reading to a subagent.";
      found.push({
        what: `${named(entry)} filled ${percent(tokens, Math.max(peak, tokens))} of the context`,
        fix,
        tokens,
      });
    }

    if (copy !== undefined) read.add(copy);
    if (fails) failed.add(label);
    // A command that worked may have started a server or installed something.
    else if (status === "ok" && (category === "edit" || category === "shell")) failed.clear();
  }
  return found;
}
