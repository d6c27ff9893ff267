import { plural } from "../../platform/text.ts";
import { UsageFailure } from "../../protocol/problem.ts";
import { shortId } from "../../protocol/status.ts";
import { addSpend, NO_SPEND } from "../../protocol/usage.ts";
import type { View } from "../../protocol/view.ts";
import type { CommandContext } from "../../session/command.ts";
import type { Log } from "../../store/log.ts";
import { tokenCount } from "../../view/format.ts";
import { costText } from "../../view/money.ts";
import { cacheBreaks } from "./cache-breaks.ts";
import { usageLine } from "./tables.ts";
import { toolWaste, type Waste } from "./waste.ts";

const DEFAULT_SESSIONS = 10;
const MOST_SESSIONS = 999;
const MOST_ROWS = 10;

export function runInsights(context: CommandContext): void {
  const { subject, logs } = chosenLogs(context);
  const total = logs.flatMap((log) => Object.values(log.spendByModel())).reduce(addSpend, NO_SPEND);
  if (total.requests === 0) {
    context.show(logs.length > 0 ? `${subject} made no request.` : "This project has no saved session.");
    return;
  }
  const seen = new Set<string>();
  const waste = logs.flatMap((log) => {
    // A fork holds copies of its parent's entries.
    const entries = log.entries().filter(({ id }) => !seen.has(id) && seen.add(id));
    return [...toolWaste(entries), ...cacheBreaks(log.bookedRequests(), log.upheavals())];
  });
  const head: View = { kind: "table", title: `${subject}: cost ${costText(total)}`, rows: [[usageLine(total)]] };
  context.show({ kind: "group", views: [head, ...ranked(waste)] });
}

function chosenLogs({ session, agent, words, args, fromShell }: CommandContext): { subject: string; logs: Log[] } {
  const { store, runtime } = session;
  const { root } = runtime.config;
  if (words.length === 0 && !fromShell) return { subject: "This session", logs: [agent.log] };
  const given = words.flatMap((word) => word.split(/(?<=^--\w+)=/));
  const [flag, value = "", extra] = given.length > 0 ? given : ["--last", String(DEFAULT_SESSIONS)];
  if (flag === "--session" && value && !extra) {
    const saved = store.catalog.find(value, root);
    return { subject: `Session ${shortId(saved.id)}`, logs: [store.view(saved)] };
  }
  const limit = Number(value || DEFAULT_SESSIONS);
  if (flag !== "--last" || extra || !Number.isInteger(limit) || limit < 1 || limit > MOST_SESSIONS) {
    throw new UsageFailure(`Can't tell what to do with "${args}".`, {
      fix: `Use --last with a number from 1 to ${MOST_SESSIONS}, or --session with an id.`,
    });
  }
  const logs = store.catalog.list({ root, limit }).map((saved) => store.view(saved));
  return { subject: `This project's last ${logs.length === 1 ? "session" : plural(logs.length, "session")}`, logs };
}

function ranked(waste: Waste[]): View[] {
  if (waste.length === 0)
    return [
      { kind: "text", text: "No large output, repeated read, futile rerun or cache break was found.", tone: "success" },
    ];
  const sums = [...Map.groupBy(waste, ({ what }) => what)]
    .map(([what, all]) => ({
      what: all.length > 1 ? `${what} (${all.length} times)` : what,
      fix: all[0]?.fix ?? "",
      tokens: all.reduce((sum, { tokens }) => sum + tokens, 0),
    }))
    .toSorted((a, b) => b.tokens - a.tokens);
  const rows = sums.slice(0, MOST_ROWS).map(({ what, fix, tokens }) => [`~${tokenCount(tokens)}`, what, fix]);
  const more: View[] =
    sums.length > MOST_ROWS ? [{ kind: "text", text: `and ${sums.length - MOST_ROWS} smaller`, tone: "dim" }] : [];
  return [{ kind: "table", columns: ["Tokens", "Waste", "Fix"], rows }, ...more];
}
