import { expect, test } from "bun:test";
import { join } from "node:path";
import { RunsApp, write } from "../runs/support.ts";
import { App, eventually, stallAfter } from "../support/index.ts";
import { serve } from "./support.ts";

test("a run is started, answered, followed across a resume, applied and removed", async () => {
  await using app = new RunsApp({ script: [write("b.txt", "two\n"), "Added.", "Nothing more."] });
  const api = await serve(app);
  expect((await api.post("/runs", { task: "x", cwd: "../home" })).status).toBe(400);
  expect((await api.get("/runs/..%2F..")).status).toBe(404);
  const { status, body } = await api.post("/runs", { task: "add b", mode: "default", max_minutes: 5 });
  expect([status, app.record(body.id).limits.max_minutes]).toEqual([201, 5]);
  const path = `/runs/${body.id}`;
  const stream = await api.follow(`${path}/events`);
  const { request_id } = await stream.next("permission_request");
  await eventually(async () => (await api.get(path)).body.state === "needs-input");
  for (const [method, route] of [
    ["POST", "/apply"],
    ["DELETE", ""],
  ])
    expect((await api.send(method, path + route)).status).toBe(409);
  expect((await api.post(`${path}/respond`, { request_id, decision: "allow" })).status).toBe(200);
  await stream.ended;
  expect([stream.text, stream.events.at(-1).state]).toEqual(["Added.", "done"]);
  expect((await api.post(`${path}/respond`, { request_id, decision: "allow" })).status).toBe(404);

  expect((await api.post(`${path}/resume`, { text: "anything else?" })).body.state).toBe("queued");
  const rest = await api.follow(`${path}/events?since=${stream.events.at(-2).seq}`);
  await rest.ended;
  expect(rest.text).toBe("Nothing more.");
  expect((await api.post(`${path}/apply`)).body).toEqual({ applied: "commits" });
  expect(app.read("b.txt")).toBe("two\n");
  expect((await api.get("/runs")).body.runs).toMatchObject([{ id: body.id, state: "done", applied: true }]);
  expect((await api.send("DELETE", path)).body).toEqual({ ok: true, kept_branch: null });
});

test("a job's token starts that job and nothing else, until it is replaced or revoked", async () => {
  await using app = new RunsApp({ otherwise: stallAfter() });
  const job = (name, more = "") => `[[job]]\nname = "${name}"\nprompt = "work"\ncwd = "${app.project}"\n${more}\n`;
  app.write({ [join(app.chantoHome, "runner.toml")]: job("nächtlich") + job("other") + job("off", "enabled = false") });
  const tokenOf = async (name) => (await app.run(["runner", "token", name])).stdout.trim();
  const [old, token, off] = [await tokenOf("nächtlich"), await tokenOf("nächtlich"), await tokenOf("off")];
  expect(app.read(join(app.chantoHome, "runner/state.json"))).not.toContain(token);
  const api = await serve(app);
  const trigger = (name, token) =>
    api.post(`/runs/jobs/${name}/trigger`, "any payload", { authorization: `Bearer ${token}` });

  for (const [name, given] of [
    ["nächtlich", old],
    ["other", token],
    ["none", token],
    ["off", off],
  ])
    expect((await trigger(name, given)).status).toBe(401);
  expect((await api.get("/runs", { authorization: `Bearer ${token}` })).status).toBe(401);
  expect((await trigger("none", api.token)).status).toBe(404);
  const { status, body } = await trigger("nächtlich", token);
  expect(status).toBe(201);
  expect((await trigger("nächtlich", api.token)).status).toBe(409);
  expect((await api.post(`/runs/${body.id}/stop`)).body).toMatchObject({ state: "cancelled", label: "job nächtlich" });
  await app.run(["runner", "token", "nächtlich", "--revoke"]);
  expect((await trigger("nächtlich", token)).status).toBe(401);
});

test("a server that hosts no runs refuses each of their routes", async () => {
  const { runRoutes } = await import("../../src/frontends/http/routes/runs.ts");
  const call = { hostsRuns: false, id: "x", body: {}, query: {}, request: new Request("http://localhost") };
  for (const { handle } of runRoutes) await expect((async () => handle(call))()).rejects.toMatchObject({ status: 403 });
});

test("the list names a run whose record is damaged", async () => {
  await using app = new App();
  const api = await serve(app);
  expect((await api.get("/runs")).body).toEqual({ runs: [], warnings: [] });
  app.write({ [join(app.chantoHome, "runs/0badc0de/run.json")]: "{" });
  const warnings = [expect.stringMatching(/0badc0de.run\.json cannot be read/)];
  expect((await api.get("/runs")).body).toEqual({ runs: [], warnings });
});
