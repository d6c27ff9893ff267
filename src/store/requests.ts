import type { Database } from "bun:sqlite";
import type { BookedRequest, Spend, Usage } from "../protocol/usage.ts";

type Row = Omit<Usage, "costUsd"> & {
  model: string;
  time: number;
  costUsd: number | null;
  agent: string | null;
  setup: string | null;
};

export function recordRequest(
  db: Database,
  session: number,
  { model, usage, time, agent, setup }: BookedRequest,
): void {
  const { input, output, cacheRead, cacheWrite, costUsd = null } = usage;
  const counts = [input, output, cacheRead, cacheWrite, costUsd];
  db.query("INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(
    session,
    time,
    model,
    ...counts,
    agent ?? null,
    setup ? JSON.stringify(setup) : null,
  );
}

export function readRequests(db: Database, session: number): BookedRequest[] {
  return db
    .query<Row, [number]>(
      `SELECT model, time, agent, iif(json_valid(setup), setup, NULL) AS setup, input, output,
              cache_read AS cacheRead, cache_write AS cacheWrite,
              cost_usd AS costUsd
       FROM requests WHERE session = ? ORDER BY key`,
    )
    .all(session)
    .map(({ model, time, agent, setup, costUsd, ...tokens }) => ({
      model,
      time,
      agent: agent ?? undefined,
      setup: setup ? JSON.parse(setup) : undefined,
      usage: { ...tokens, costUsd: costUsd ?? undefined },
    }));
}

export function readSpend(db: Database, session: number): Record<string, Spend> {
  const rows = db
    .query<Omit<Spend, "priceUnknown"> & { model: string; priced: number }, [number]>(
      `SELECT model, count(*) AS requests, sum(input) AS input, sum(output) AS output, sum(cache_read) AS cacheRead,
              sum(cache_write) AS cacheWrite, total(cost_usd) AS costUsd, count(cost_usd) AS priced
       FROM requests WHERE session = ? GROUP BY model`,
    )
    .all(session);
  return Object.fromEntries(
    rows.map(({ model, priced, ...spend }) => [model, { ...spend, priceUnknown: priced < spend.requests }]),
  );
}
