import type { View } from "../../protocol/view.ts";
import { dayOf, type Ledger, type Totals } from "../../store/ledger.ts";
import { tokenCount } from "../../view/format.ts";
import { costText } from "../../view/money.ts";
import { allTokens, bar, figures, unpricedNote } from "./tables.ts";

const WEEK = 7;
const MONTH = 30;
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const COLUMNS = ["Sessions", "Prompts", "Tokens", "Cost"];

const cells = (totals: Totals): string[] => [
  String(totals.sessions),
  String(totals.prompts),
  tokenCount(allTokens(totals)),
  costText(totals),
];

export function statsView(ledger: Ledger, root: string, now: number): View {
  const since = (days: number): string => dayOf(now, days - 1);
  const models = [...ledger.byModel({ since: since(MONTH) })].toSorted(([, a], [, b]) => allTokens(b) - allTokens(a));
  if (models.length === 0) return { kind: "text", text: `No request has been made in the last ${MONTH} days.` };

  const periods = [root, undefined].flatMap((project) =>
    [WEEK, MONTH].map((days) => [
      `${project ? "This project" : "All projects"}, ${days} days`,
      ...cells(ledger.total({ since: since(days), root: project })),
    ]),
  );

  const byDay = ledger.byDay({ since: since(WEEK) });
  const busiest = Math.max(...[...byDay.values()].map(allTokens));
  const days = Array.from({ length: WEEK }, (_, index) => {
    const day = since(WEEK - index);
    const totals = byDay.get(day);
    const name = `${WEEKDAYS[new Date(day).getUTCDay()]} ${day.slice(5)}`;
    return totals ? [name, ...cells(totals), bar(allTokens(totals), busiest)] : [name, "–"];
  });

  const most = Math.max(...models.map(([, totals]) => allTokens(totals)));
  const modelRows = models.map(([model, totals]) => [
    model,
    String(totals.requests),
    tokenCount(allTokens(totals)),
    costText(totals),
    bar(allTokens(totals), most),
  ]);
  return {
    kind: "group",
    views: [
      figures(["Period", ...COLUMNS], periods, "Totals"),
      figures(["Day", ...COLUMNS, ""], days, "By day, all projects"),
      figures(["Model", "Requests", "Tokens", "Cost", ""], modelRows, `By model, ${MONTH} days`),
      ...unpricedNote(models),
    ],
  };
}
