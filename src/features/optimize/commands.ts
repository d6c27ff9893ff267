import { type Entry, shownText } from "../../protocol/entry.ts";
import { UsageFailure } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Command } from "../../session/command.ts";

const quietCommand: Command = {
  name: "quiet",
  args: "[on|off]",
  summary: "Hide the steps and ask for one short summary",
  run({ agent: { runtime }, args, show }) {
    const choice = args.trim().toLowerCase();
    if (!["", "on", "off"].includes(choice))
      throw new UsageFailure(`/quiet does not know "${args}".`, { fix: "Use /quiet, /quiet on or /quiet off." });
    const quiet = choice ? choice === "on" : !runtime.status.quiet;
    runtime.setStatus({ quiet });
    show(quiet ? "Quiet is on. ctrl+o or /transcript shows the steps." : "Quiet is off.");
  },
};

const transcriptCommand: Command = {
  name: "transcript",
  summary: "Show the last turn's steps",
  duringTurn: true,
  run({ agent: { log }, show }) {
    const prompt = log.all("user").findLast(({ midTurn }) => !midTurn);
    const views = joinRows(prompt ? log.after(prompt.id).flatMap(stepViews) : []);
    show(views.length > 0 ? { kind: "group", views } : "There are no steps to show yet.");
  },
};

function stepViews(entry: Entry): View[] {
  switch (entry.kind) {
    case "assistant": {
      const thoughts = entry.content.flatMap((block) => (block.type === "reasoning" ? block.text.trim() || [] : []));
      const text = shownText(entry);
      const views: View[] = thoughts.map((thought) => ({ kind: "text", text: thought, tone: "dim" }));
      return text.trim() ? [...views, { kind: "markdown", text }] : views;
    }
    case "result": {
      const { name, label, status, display } = entry;
      const row = [`${status === "ok" ? "✓" : "✗"} ${name}`, label, display?.summary ?? status];
      return [
        { kind: "table", rows: [row] },
        ...(display?.changes?.length ? [{ kind: "diff", files: display.changes } as const] : []),
      ];
    }
    case "changes":
      return [{ kind: "diff", files: entry.files }];
    default:
      return [];
  }
}

/** Neighbouring calls share a table. */
function joinRows(views: View[]): View[] {
  const joined: View[] = [];
  for (const view of views) {
    const last = joined.at(-1);
    if (view.kind === "table" && last?.kind === "table") last.rows.push(...view.rows);
    else joined.push(view);
  }
  return joined;
}

export const commands: Command[] = [quietCommand, transcriptCommand];
