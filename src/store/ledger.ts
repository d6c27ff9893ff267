import type { Database } from "bun:sqlite";
import type { Spend } from "../protocol/usage.ts";
import type { Connection } from "./connection.ts";

export interface Totals extends Spend {
  sessions: number;
  prompts: number;
}

export interface Period {
  /** The first day, as `dayOf` writes it. */
  since: string;
  /** Every project when absent. */
  root?: string;
}

/** The local date as 2027-01-31, which sorts as text. */
export function dayOf(time: number, daysBefore = 0): string {
  const date = new Date(time);
  return new Date(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate() - daysBefore))
    .toISOString()
    .slice(0, 10);
}

/** Adds to a session's row for today and a model. Prompts are booked under the model "". */
export function book(db: Database, session: number, model: string, prompts: number, spend: Spend): void {
  const { requests, input, output, cacheRead, cacheWrite, costUsd, priceUnknown } = spend;
  db.query(
    `INSERT INTO ledger VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
     ON CONFLICT DO UPDATE SET prompts = prompts + ?4, requests = requests + ?5, input = input + ?6,
       output = output + ?7, cache_read = cache_read + ?8, cache_write = cache_write + ?9,
       cost_usd = cost_usd + ?10, unpriced = unpriced OR ?11`,
  ).run(
    dayOf(Date.now()),
    session,
    model,
    prompts,
    requests,
    input,
    output,
    cacheRead,
    cacheWrite,
    costUsd,
    priceUnknown,
  );
}

const SUMS = `count(DISTINCT session) AS sessions, total(prompts) AS prompts, total(requests) AS requests,
              total(input) AS input, total(output) AS output, total(cache_read) AS cacheRead,
              total(cache_write) AS cacheWrite, total(cost_usd) AS costUsd, total(unpriced) AS unpriced`;

/**
 * What was used on this machine, by day. Forks and imports copy entries and book nothing, and deleting a session
 * leaves its rows, since the money is spent.
 */
export class Ledger {
  constructor(private readonly connection: Connection) {}

  total(period: Period): Totals {
    return this.sums("''", "", period).get("") as Totals;
  }

  byDay(period: Period): Map<string, Totals> {
    return this.sums("day", "GROUP BY day", period);
  }

  byModel(period: Period): Map<string, Totals> {
    return this.sums("model", "AND model != '' GROUP BY model", period);
  }

  private sums(name: string, rest: string, { since, root }: Period): Map<string, Totals> {
    const project = root === undefined ? "" : "AND +session IN (SELECT key FROM sessions WHERE root = ?)";
    const query = `SELECT ${name} AS name, ${SUMS} FROM ledger WHERE day >= ? ${project} ${rest}`;
    const rows = this.connection.read((db) =>
      db
        .query<Omit<Totals, "priceUnknown"> & { name: string; unpriced: number }, string[]>(query)
        .all(since, ...(root === undefined ? [] : [root])),
    );
    return new Map(rows.map(({ name, unpriced, ...sums }) => [name, { ...sums, priceUnknown: unpriced > 0 }]));
  }
}
