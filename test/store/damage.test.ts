import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { closeSync, openSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tryLock } from "../../src/platform/lock.ts";
import { toBlocks } from "../../src/protocol/content.ts";
import { rowsOnPages } from "../../src/store/pages.ts";
import { databasePath, Store } from "../../src/store/store.ts";
import { App, call, stallAfter } from "../support/index.ts";

const PAGE = 4096;
/** Sizes on each side of those at which a row spills onto further pages. */
const TEXTS = Array.from({ length: 60 }, (_, n) => `${n} é ${"x".repeat((n * n * 37) % 13_000)}`);
const prompt = (text) => ({ kind: "user" as const, content: toBlocks(text) });

function openStore(app) {
  const store = new Store(false);
  const warnings = [];
  store.onWarning((warning) => warnings.push(warning));
  app.owned.defer(() => store.close());
  const texts = () =>
    store.catalog
      .list({ root: app.project })
      .flatMap((session) => store.view(session).all("user"))
      .map(({ content }) => content[0].text);
  return { store, warnings, texts };
}

function seeded() {
  const app = new App();
  app.owned.use(app.enter());
  const { store } = openStore(app);
  const log = store.create({ root: app.project, cwd: app.project });
  log.append({ kind: "state", key: "checkpoint", value: { root: app.project } });
  for (const text of TEXTS) log.append(prompt(text));
  log.recordRequest("m", { input: 2 ** 40, output: 1, cacheRead: 0, cacheWrite: 300, costUsd: 0.25 });
  log.linkPullRequest("https://example.com/pull/1");
  log.release();
  store.close();
  return app;
}

function sql(query) {
  using db = new Database(databasePath());
  return db.query(query).values();
}

function spoil(change) {
  const bytes = change(readFileSync(databasePath()));
  writeFileSync(databasePath(), bytes);
  return bytes;
}

function tearRootOf(name) {
  const [[root]] = sql(`SELECT rootpage FROM sqlite_schema WHERE name = '${name}'`);
  return spoil((bytes) => bytes.fill(0xff, (root - 1) * PAGE, root * PAGE));
}

const kept = (app) => readdirSync(app.chantoHome).filter((name) => /damaged-\d+$/.test(name));

test("the pages hold the rows that SQLite reads, and a row's width names its table", async () => {
  await using _app = seeded();
  const loose = Map.groupBy(rowsOnPages(databasePath()), (row) => row.length);
  for (const table of ["sessions", "entries", "requests", "ledger", "pull_requests"]) {
    const rows = sql(`SELECT * FROM ${table} ORDER BY key`);
    expect(loose.get(rows[0].length).toSorted((a, b) => a[0] - b[0])).toEqual(rows);
  }
});

test.each([
  ["the header", () => spoil((bytes) => bytes.fill(0, 0, 100))],
  ["the first page", () => spoil((bytes) => bytes.fill(0xff, 0, PAGE))],
  ["the root of the entries", () => tearRootOf("entries")],
  ["the sessions", () => tearRootOf("sessions")],
  ["the index of sessions", () => tearRootOf("sessions_by_project")],
])("with %s destroyed, every entry is rescued and the file is kept", async (_, damage) => {
  await using app = seeded();
  const bytes = damage();
  const { store, texts, warnings } = openStore(app);
  expect(texts()).toEqual(TEXTS);
  expect(warnings).toEqual([expect.stringContaining("damaged")]);
  expect(readFileSync(`${app.chantoHome}/${kept(app)}`).equals(bytes)).toBe(true);
  expect(store.catalog.list({ search: "xxxx" })).toHaveLength(1);
});

test("a file that has lost its end keeps what lay before", async () => {
  await using app = seeded();
  spoil((bytes) => bytes.subarray(0, bytes.indexOf(`"text":"50 é`)));
  expect(openStore(app).texts().slice(0, 45)).toEqual(TEXTS.slice(0, 45));
});

test("whichever page is torn, a few entries at most are lost, and never in silence", async () => {
  await using app = seeded();
  const good = readFileSync(databasePath());
  for (let page = 0; page < good.length / PAGE; page += 5) {
    writeFileSync(databasePath(), Buffer.from(good).fill(page, page * PAGE + (page % 2) * 2048, (page + 1) * PAGE));
    const { store, texts, warnings } = openStore(app);
    const read = texts();
    const lost = TEXTS.length - read.length;
    expect(lost).toBeLessThanOrEqual(warnings.length > 0 ? 8 : 0);
    store.close();
  }
});

test("a rescue that was cut short is finished at the next start", async () => {
  await using app = seeded();
  renameSync(databasePath(), `${databasePath()}.rescuing`);
  expect(openStore(app).texts()).toEqual(TEXTS);
  expect(kept(app)).toHaveLength(1);
});

test("a session goes on in the new file when another one sets the old aside", async () => {
  await using app = seeded();
  tearRootOf("requests");
  const { store } = openStore(app);
  const log = store.resume(store.catalog.list({})[0]);
  const other = openStore(app);
  other.store.view(other.store.catalog.list({})[0]).requests();
  log.append(prompt("afterwards"));
  log.release();
  expect(openStore(app).texts()).toEqual([...TEXTS, "afterwards"]);
  expect(kept(app)).toHaveLength(1);
});

test.each([
  ["UPDATE entries SET body = replace(body, 'content', 'cpntent') WHERE kind = 'assistant'", "could not be read"],
  ["UPDATE entries SET body = '7' WHERE kind = 'assistant'", "could not be read"],
  ["UPDATE sessions SET digest = '{x'; UPDATE requests SET setup = '{x'", ""],
])("a session resumes after %s", async (query, warning) => {
  await using app = new App({ otherwise: "ok" });
  await app.print("FIRST");
  {
    using db = new Database(`${app.chantoHome}/sessions.db`);
    db.run(query);
  }
  expect(await app.print("next", "-c")).toMatchObject({ code: 0, stderr: expect.stringContaining(warning) });
  expect(app.server.last.userText).toContain("FIRST");
});

test("-c finds a session whose own row was lost", async () => {
  await using app = new App({ otherwise: "ok" });
  await app.print("FIRST");
  app.owned.use(app.enter());
  tearRootOf("sessions");
  expect(await app.print("next", "-c")).toMatchObject({ code: 0, stderr: expect.stringContaining("damaged") });
  expect(app.server.last.userText).toContain("FIRST");
});

test.each([0, 200])("a write-ahead log that is damaged at byte %d is reported and kept", async (at) => {
  await using app = new App({ script: ["one", call("Glob", { pattern: "*" }), stallAfter()], otherwise: "ok" });
  await app.print("saved");
  const running = app.start(["-p", "lost", "-c"]);
  void running.end();
  await app.server.request(2);
  await running.kill("SIGKILL");
  const wal = `${app.chantoHome}/sessions.db-wal`;
  writeFileSync(wal, readFileSync(wal).fill(7, at, at + 8));
  expect(await app.print("next", "-c")).toMatchObject({ code: 0, stderr: expect.stringContaining("cut short") });
  expect(app.server.last.userText).toContain("saved");
  expect(kept(app)).toHaveLength(1);
});

test("a damaged lock file does not count as held", async () => {
  await using app = new App({ files: { lock: "junk".repeat(2000) } });
  using lock = tryLock(app.path("lock"));
  expect([Boolean(lock), tryLock(app.path("lock"))]).toEqual([true, undefined]);
});

test("a lock that another program holds for a moment is waited for", async () => {
  await using app = new App({ otherwise: "ok" });
  await app.print("one");
  using db = new Database(`${app.chantoHome}/sessions.db`);
  app.server.script.push(() => {
    db.run("BEGIN IMMEDIATE");
    setTimeout(() => db.run("COMMIT"), 500);
    return "held";
  });
  expect(await app.print("two", "-c")).toMatchObject({ code: 0, stdout: "held\n", stderr: "" });
});

test.each(["sessions", "entries", "spoken", "requests", "ledger"])("a dropped table of %s is damage", async (table) => {
  await using app = new App({ otherwise: "ok" });
  await app.print("FIRST");
  {
    using db = new Database(`${app.chantoHome}/sessions.db`);
    db.run(`DROP TABLE ${table}`);
  }
  expect((await app.run(["doctor"])).stdout).toContain("sessions.db is damaged");
  expect(await app.print("next", "-c")).toMatchObject({ code: 0, stderr: expect.stringContaining("damaged") });
  if (table !== "entries") expect(app.server.last.userText).toContain("FIRST");
  expect(kept(app)).toHaveLength(1);
  expect((await app.print("last", "-c")).stderr).toBe("");
});

test("a database cut to zero bytes is named as damage once, and its log is kept", async () => {
  await using app = new App({ otherwise: "ok" });
  const path = `${app.chantoHome}/sessions.db`;
  await app.print("one");
  writeFileSync(path, "");
  writeFileSync(`${path}-wal`, "the last steps");
  expect((await app.run(["doctor"])).stdout).toContain("it is empty");
  expect(await app.print("two")).toMatchObject({ code: 0, stderr: expect.stringContaining("had been emptied") });
  expect(readFileSync(`${app.chantoHome}/${kept(app)}`, "utf8")).toBe("the last steps");
  expect((await app.print("three")).stderr).toBe("");
  // Removing it is the user's own doing.
  for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
  // And this is how it looks while another process makes it.
  closeSync(openSync(path, "wx"));
  expect((await app.print("four")).stderr).toBe("");
});
