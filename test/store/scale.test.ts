import { expect, spyOn, test } from "bun:test";
import { toBlocks } from "../../src/protocol/content.ts";
import { Store } from "../../src/store/store.ts";
import { App } from "../support/index.ts";

const stamped = (body) => ({ ...body, id: crypto.randomUUID(), time: Date.now() });
const prompt = (text) => stamped({ kind: "user", content: toBlocks(text) });

/** Saves one session for each list of entries. */
function seed(app, sessions) {
  using _environment = app.enter();
  const store = new Store(false);
  for (const entries of sessions) {
    const log = store.create({ root: app.project, cwd: app.project });
    log.extend(entries);
    log.release();
  }
  store.close();
}

const parsed = (spy, mark) => spy.mock.calls.filter(([text]) => String(text).includes(mark)).length;

test("resuming a 100 MB session reads nothing from before its last compaction", async () => {
  await using app = new App({ otherwise: "ok" });
  const old = Array.from({ length: 100 }, () => stamped({ kind: "reminder", text: "OLD_MARK".padEnd(1e6) }));
  const compaction = stamped({ kind: "compaction", trigger: "auto", summary: "", tokensBefore: 0, messages: [] });
  seed(app, [[prompt("first"), ...old, compaction, prompt("LATE_MARK")]]);
  using parse = spyOn(JSON, "parse");
  await (await app.open({ continueLatest: true, frontend: "print" })).submit("go on");
  expect(app.server.last.userText).toContain("LATE_MARK");
  expect(parsed(parse, "LATE_MARK")).toBeGreaterThan(0);
  expect(parsed(parse, "OLD_MARK")).toBe(0);
}, 60_000);

test("2,000 sessions are listed without reading their logs", async () => {
  await using app = new App();
  seed(
    app,
    Array.from({ length: 2000 }, (_, n) => [prompt(`task ${n}`), prompt("BODY_MARK")]),
  );
  using _environment = app.enter();
  using parse = spyOn(JSON, "parse");
  const store = new Store(false);
  const listed = store.catalog.list({ root: app.project });
  store.close();
  expect(new Set(listed.map(({ firstPrompt }) => firstPrompt)).size).toBe(2000);
  expect(parsed(parse, "BODY_MARK")).toBe(0);
  expect(JSON.stringify(listed)).not.toContain("BODY_MARK");
}, 60_000);
