import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pricedApp } from "../cost/priced.ts";
import { App, call, eventually, writeFiles } from "../support/index.ts";

const statusOf = async (session) => (await session.client.snapshot()).status;

test("a loop keeps the machine awake between its runs", async () => {
  await using app = new App({ otherwise: "fine" });
  const inhibitor = "#!/bin/sh\ntouch ~/held; cat; rm ~/held";
  writeFiles(app.bin, { "systemd-inhibit": inhibitor, caffeinate: inhibitor });
  const held = (wanted) => eventually(() => existsSync(join(app.home, "held")) === wanted);
  const session = await app.open();
  await session.submit("/loop 5m check");
  await session.event("turn-end", ({ result }) => result.text === "fine");
  await held(true);
  expect(await statusOf(session)).toMatchObject({ busy: false, awake: true });
  await session.submit("/loop stop");
  await held(false);
});

test("a costly loop asks first, and starts only on a yes", async () => {
  await using app = pricedApp({ otherwise: "fine" });
  const session = await app.open();
  session.answers.push({ values: ["cancel"] }, { values: ["go"] });
  expect((await session.submit("/loop 1m check")).problem?.message).toContain("An hour of this loop could cost");
  expect([(await statusOf(session)).loop, app.server.requests.length]).toEqual([null, 0]);
  await session.submit("/loop 1m check");
  expect((await app.server.request(0)).userText).toContain("check");
});

test.each([
  ["monitor", call("Monitor", { command: "sleep 60", description: "watch" })],
  ["background agent", call("Task", { description: "wait", prompt: "wait", run_in_background: true })],
])("an idle session is not compacted while a %s works", async (_, start) => {
  const main = [start];
  await using app = new App({
    config: "idle_compaction = true\nidle_compact_minutes = 0.0005\nidle_compact_percent = 0",
    otherwise: ({ userText }) => (userText.endsWith("wait") ? { end: "stall" } : (main.shift() ?? "ok")),
  });
  const session = await app.open({ overrides: { mode: "bypassPermissions" } });
  expect((await session.submit("go")).text).toBe("ok");
  await Bun.sleep(300);
  expect(session.all("turn-start").filter(({ agent }) => agent === "main")).toHaveLength(1);
});
