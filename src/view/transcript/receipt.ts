import { plural } from "../../platform/text.ts";
import type { ResultMessage } from "../../protocol/entry.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import { NO_SPEND, promptTokens } from "../../protocol/usage.ts";
import type { FileChange } from "../../protocol/view.ts";
import { changeCounts } from "../diff.ts";
import { duration, percent, phrase } from "../format.ts";
import type { Span } from "../line.ts";
import { fitItems } from "../wrap.ts";

/** What a turn did, from its events and never from the model's words. */
export class Receipt {
  /** A turn that is read from the log has none, and reports only its files and its last command. */
  result?: TurnResult;
  /** Set for a local model, whose speed and cache are the user's to tune. */
  local?: { speed?: number };
  private readonly paths = new Set<string>();
  private readonly lines = { added: 0, removed: 0 };
  private unlisted = 0;
  private command?: { label: string; exitCode: number; stale: boolean };

  addResult({ category, label, display }: ResultMessage): void {
    if (category === "shell" && display?.exitCode !== undefined)
      this.command = { label, exitCode: display.exitCode, stale: false };
    else if (this.command && display?.changes?.length) this.command.stale = true;
    this.addChanges(display?.changes ?? [], 0);
  }

  addChanges(files: readonly FileChange[], unlisted: number): void {
    for (const { path, added, removed } of files) {
      this.paths.add(path);
      this.lines.added += added;
      this.lines.removed += removed;
    }
    this.unlisted += unlisted;
  }

  /** Whether there is anything to report. A command that asked the model nothing has no receipt. */
  get worthShowing(): boolean {
    const { result } = this;
    return result ? result.steps > 0 || result.outcome === "interrupted" : this.paths.size > 0 || !!this.command;
  }

  spans(width: number): Span[] {
    const { result, command, local } = this;
    const { outcome, spend = NO_SPEND, denials = [], verdict } = result ?? {};
    const files = this.paths.size + this.unlisted;
    const counts = changeCounts([this.lines]);
    const dim = (text: string): Span[] => [{ text, fg: "dim" }];
    const ran: Span[] | undefined = command && [
      phrase(command.label, { fg: "dim" }, Math.max(12, Math.floor(width / 4))),
      { text: ": ", fg: "dim" },
      { text: `exit ${command.exitCode}`, fg: command.exitCode !== 0 ? "error" : command.stale ? "dim" : "success" },
      // A pass from before the last edit is no evidence for it.
      ...(command.stale ? [{ text: ", edited since", fg: "warning" } as const] : []),
    ];
    return fitItems(
      [
        outcome === "interrupted" && { spans: [{ text: "Interrupted", fg: "warning" }], keep: 9 },
        result && { spans: dim(duration(result.durationMs - result.waitedMs)), keep: 5 },
        files > 0 && { spans: [...dim(plural(files, "file") + (counts.length > 0 ? " " : "")), ...counts], keep: 8 },
        verdict && {
          spans: [verdict.verified ? { text: "verified", fg: "success" } : { text: "not verified", fg: "warning" }],
          keep: 9,
        },
        ran && !verdict && { spans: ran, keep: 7 },
        denials.length > 0 && { spans: [{ text: `${denials.length} denied`, fg: "warning" }], keep: 6 },
        local?.speed !== undefined && { spans: dim(`${Math.round(local.speed)} tok/s`), keep: 1 },
        local &&
          spend.cacheRead > 0 && { spans: dim(`${percent(spend.cacheRead, promptTokens(spend))} cached`), keep: 2 },
        spend.costUsd >= 0.005 && { spans: dim(`$${spend.costUsd.toFixed(2)}`), keep: 2 },
        result && files > 0 && { spans: [{ text: "/diff /undo", fg: "faint" }], keep: 3 },
      ],
      width,
    );
  }
}
