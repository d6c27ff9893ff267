import { expect, test } from "bun:test";
import { LocalHost } from "../../src/app/host.ts";
import { serverHost } from "../../src/app/server-host.ts";
import { Sessions } from "../../src/frontends/http/sessions.ts";
import { toBlocks } from "../../src/protocol/content.ts";
import { App, call } from "../support/index.ts";
import { serve } from "./support.ts";

const HOUR_MS = 3_600_000;

test("a person's session closes after an hour unused, unless something would be lost", async () => {
  await using app = new App({ config: 'mode = "bypassPermissions"', untooled: "A title", otherwise: "Done." });
  app.owned.use(app.enter());
  const host = new LocalHost();
  app.owned.defer(() => host.close());
  const launch = { cwd: app.project, frontend: "http", attends: [], overrides: {} };
  const sessions = new Sessions(serverHost(host, launch), launch);
  const open = async ({ step, interactive = true, ...more } = {}) => {
    const served = await sessions.create({ launch: more, settings: {}, interactive });
    if (step) app.server.script.push(step);
    await served.client.send("submit", { content: toBlocks("Go") });
    return served;
  };

  const [idle, watched] = [await open(), await open()];
  const tab = new AbortController();
  watched.nativeEvents(new Request("http://localhost", { signal: tab.signal }));
  const kept = [
    await open({ interactive: false }),
    await open({ ephemeral: true }),
    await open({ step: call("Bash", { command: "sleep 600", run_in_background: true }) }),
    await open({ step: call("CronCreate", { cron: "0 0 1 1 *", prompt: "Look again" }) }),
  ];
  const openAfter = async (ms) => {
    await sessions.closeUnused(Date.now() + ms);
    return sessions.all.map(({ id }) => id);
  };
  const ids = (...list) => list.map(({ id }) => id);
  expect(await openAfter(HOUR_MS / 2)).toEqual(ids(idle, watched, ...kept));
  expect(await openAfter(HOUR_MS + 1)).toEqual(ids(watched, ...kept));
  tab.abort();
  expect(await openAfter(1.5 * HOUR_MS)).toEqual(ids(watched, ...kept));
  expect(await openAfter(3 * HOUR_MS)).toEqual(ids(...kept));
  expect((await host.saved.get(idle.id)).id).toBe(idle.id);
});

test("at the limit, the session that a person left longest ago makes room, and a program's never does", async () => {
  await using app = new App();
  const api = await serve(app, ["--bare"]);
  const open = (body) => api.post("/sessions", body);
  const [used, left] = [(await open({ interactive: true })).body, (await open({ interactive: true })).body];
  for (let count = 2; count < 256; count++) await open();
  const statusOf = async ({ id }) => (await api.get(`/sessions/${id}`)).status;
  await statusOf(used);
  expect((await open()).status).toBe(200);
  expect([await statusOf(used), await statusOf(left)]).toEqual([200, 404]);
  expect([(await open()).status, (await open()).status]).toEqual([200, 429]);
}, 90_000);
