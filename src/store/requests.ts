import type { Database } from "bun:sqlite";
import type { ChargedRequest, Spend, Usage } from "../protocol/usage.ts";

export function recordRequest(db: Database, session: number, { model, usage }: ChargedRequest, time: number): void {
  const { input, output, cacheRead, cacheWrite, costUsd = null } = usage;
  db.query("INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)").run(
    session,
    time,
    model,
    input,
    output,
    cacheRead,
    cacheWrite,
    costUsd,
  );
}

export function readRequests(db: Database, session: number): ChargedRequest[] {
  return db
    .query<Omit<Usage, "costUsd"> & { model: string; costUsd: number | null }, [number]>(
      `SELECT model, input, output, cache_read AS cacheRead, cache_write AS cacheWrite, cost_usd AS costUsd
       FROM requests WHERE session = ? ORDER BY key`,
    )
    .all(session)
    .map(({ model, costUsd, ...tokens }) => ({ model, usage: { ...tokens, costUsd: costUsd ?? undefined } }));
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
