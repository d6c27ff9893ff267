import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { addressGuard } from "../../src/frontends/http/guard.ts";
import { ROUTES } from "../../src/frontends/http/routes/index.ts";
import { App, call, calls, needs } from "../support/index.ts";
import { Api, serve } from "./support.ts";

test("every route but /health needs the token, and bad input is named", async () => {
  await using app = new App();
  const api = await serve(app);
  expect(api.url).toStartWith("http://127.0.0.1:");
  expect(statSync(join(app.chantoHome, "server.json")).mode & 0o777).toBe(0o600);
  expect(api.process.stdout + api.process.stderr).not.toContain(api.token);
  for (const { method, path } of ROUTES)
    for (const authorization of ["", `Bearer ${api.token.slice(1)}`]) {
      const { status } = await api.send(method, path, undefined, { authorization });
      expect(`${path} ${status}`).toBe(`${path} ${path === "/health" ? 200 : 401}`);
    }
  expect((await api.get("/health", { host: "pages.example" })).status).toBe(403);
  expect((await api.post("/sessions", {}, { origin: "http://pages.example" })).status).toBe(403);
  expect((await api.get("/")).status).toBe(404);
  expect((await api.send("DELETE", "/sessions")).status).toBe(405);

  const refusals = [
    ["{", "not JSON"],
    [[], "object"],
    [{ mode: "fast" }, "mode"],
    [{ modle: "x" }, "modle"],
    [{ cwd: "missing" }, "no folder"],
    [{ cwd: "a\0b" }, "cwd"],
    [{ resume: "nothing" }, "No session"],
  ];
  for (const [body, error] of refusals)
    expect(await api.post("/sessions", body)).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining(error) },
    });
  const { body } = await api.post("/sessions", '\ufeff{"mode":\r\n"plan"}\r\n');
  expect((await api.get(`/sessions/${body.id}`)).body.mode).toBe("plan");
  expect((await api.post(`/sessions/${body.id}/messages`, { text: " " })).status).toBe(400);
  expect((await api.post(`/sessions/${body.id}/native/requests`, { name: "dictate" })).status).toBe(400);
  expect((await api.fetch("/sessions", { method: "POST", body: new Uint8Array(33 * 2 ** 20) })).status).toBe(413);
  expect((await api.get("/sessions")).body.sessions).toHaveLength(1);
});

test.each([
  ["localhost:1", null, true],
  ["LOCALHOST:1", "http://localhost:1", true],
  ["[::1]:1", "http://[::1]:1", true],
  ["192.0.2.7:1", null, true],
  ["chanto.example", "https://chanto.example", true],
  ["127.0.0.1:1", "https://chanto.example", true],
  ["127.0.0.1:1", "http://127.0.0.1:2", false],
  ["127.0.0.1:1", "null", false],
  ["127.0.0.1.pages.example:1", null, false],
  ["localhost.pages.example:1", "http://localhost.pages.example:1", false],
  ["", null, false],
])("Host %p with Origin %p passes: %p", (host, origin, passes) => {
  const check = () =>
    addressGuard("127.0.0.1", ["chanto.example"])({ headers: new Headers({ host, ...(origin && { origin }) }) });
  if (passes) expect(check).not.toThrow();
  else expect(check).toThrow();
});

test("the token is in no command's environment, and in no transcript", async () => {
  const token = "k3y-9f2b7c41d8e6a5";
  await using app = new App({ config: "[sandbox]\nenabled = false\n[secrets]\nscrub_env = false" });
  const command = `echo "env:$CHANTO_SERVER_TOKEN."; tr -d '\\n' < ${app.chantoHome}/server.json | sed 's/"token"/seen/'`;
  app.server.script.push(call("Bash", { command }), "Done.", call("Bash", { command }), "Done.");
  const api = await serve(app, ["--yolo"], { env: { CHANTO_SERVER_TOKEN: token } });
  expect(api.token).toBe(token);
  await (await api.open()).turn("look");
  await app.print("look", "--yolo");
  for (const index of [1, 3]) expect(app.server.requests[index].lastResult).toMatch(/env:\..*seen: "\[REDACTED/s);
});

needs("bwrap")("a token file is read whatever its line endings, and is hidden from the model", async () => {
  await using app = new App({
    files: { look: "#!/bin/sh\ncat ~/pass ~/.chanto/server.json | wc -c\n" },
    homeFiles: { pass: "\ufeffk3y-9f2b7c41d8e6a5\r\n\r\n" },
  });
  const files = [join(app.home, "pass"), join(app.chantoHome, "server.json")];
  const reads = files.map((file_path) => ["Read", { file_path }]);
  app.server.script.push(calls(...reads, ["Bash", { command: "./look" }]), "Done.");
  const api = await serve(app, ["--mode", "dontAsk", "--add-dir", app.home, "--allowed-tools", "Bash(./look)"], {
    env: { CHANTO_SERVER_TOKEN_FILE: "../home/pass" },
  });
  expect(api.token).toBe("k3y-9f2b7c41d8e6a5");
  const { stream, turn } = await api.open();
  await turn("look");
  const ends = stream.events.filter(({ type }) => type === "tool_end");
  expect(ends.map(({ display }) => display.status)).toEqual(["denied", "denied", "ok"]);
  expect(ends[2].output).toMatch(/^0$/m);
});

test("each session has its own folder and settings, and --trust holds only in the server's project", async () => {
  const settings = (name) =>
    JSON.stringify({
      env: { WHO: name },
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch ran" }] }] },
    });
  const mcp = JSON.stringify({ mcpServers: { x: { command: "touch", args: ["ran"] } } });
  await using app = new App({
    files: {
      ".claude/settings.json": settings("own"),
      "../other/.claude/settings.json": settings("other"),
      "../other/.mcp.json": mcp,
    },
    config: "[sandbox]\nenabled = false",
    otherwise: ({ lastResult }) => lastResult.trim() || call("Bash", { command: 'echo "$WHO:$(basename $PWD)"' }),
  });
  const api = await serve(app, ["--trust", "--yolo"]);
  expect((await api.post("/sessions", { cwd: "../other" })).body.warnings).toEqual([
    expect.stringContaining("not trusted"),
  ]);
  const sessions = await Promise.all([api.open(), api.open({ cwd: "../other" })]);
  const done = await Promise.all(sessions.map(({ turn }) => turn("who?")));
  expect(done.map(({ result }) => result)).toEqual(["own:project", ":other"]);
  expect([app.exists("ran"), app.exists("../other/ran")]).toEqual([true, false]);
});

test("a helper's key for one project is never sent for another", async () => {
  const settings = (WHO) => JSON.stringify({ env: { WHO } });
  await using app = new App({
    files: { ".claude/settings.json": settings("own"), "../other/.claude/settings.json": settings("other") },
    config: `api_key_helper = 'echo "key-$WHO"'`,
    otherwise: "Done.",
  });
  await app.run(["trust"], { cwd: "../other" });
  const api = await serve(app, ["--trust"]);
  const [own, other] = [await api.open(), await api.open({ cwd: "../other" })];
  await own.turn("for:own");
  await other.turn("for:other");
  await Promise.all([own.turn("for:own"), other.turn("for:other")]);
  const sent = app.server.requests.map(({ raw, headers }) => `${/for:\w+/.exec(raw)} ${headers.get("authorization")}`);
  expect(new Set(sent)).toEqual(new Set(["for:own Bearer key-own", "for:other Bearer key-other"]));
});

test("a taken port and flags for one session are refused, and a second server gives server.json back", async () => {
  await using app = new App();
  const api = await serve(app);
  const taken = await app.run(["serve", "--port", new URL(api.url).port]);
  expect([taken.code, taken.stderr]).toEqual([1, expect.stringContaining("Cannot listen")]);
  for (const words of [
    ["serve", "-c"],
    ["serve", "--port", "x"],
    ["serve", "dinner"],
    ["--port", "1", "-p", "hi"],
  ])
    expect((await app.run(words)).code).toBe(2);
  await (await serve(app)).process.kill();
  expect(JSON.parse(app.read(join(app.chantoHome, "server.json"))).token).toBe(api.token);
});

test("with a home that cannot be written, a chosen token is enough", async () => {
  await using app = new App({ connect: false, homeFiles: { ".chanto/server.json/": "" } });
  expect((await app.run(["serve", "--port", "0"])).stderr).toContain("CHANTO_SERVER_TOKEN_FILE");
  const process = app.start(["serve", "--port", "0"], { env: { CHANTO_SERVER_TOKEN: "chosen" } });
  await process.sees("Listening on");
  expect((await new Api(process, /http:\S+/.exec(process.stdout)[0], "chosen").get("/sessions")).status).toBe(200);
});

test("voice says what it lacks, and sends a recording to the endpoint that is set", async () => {
  await using app = new App({ routes: { "/v1/audio/transcriptions": () => Response.json({ text: "Fix the test." }) } });
  const api = await serve(app);
  const samples = Int16Array.from(
    { length: 16_000 },
    (_, index) => (index % 8000 < 4000 ? 0 : 8000) * Math.sin(index / 5),
  );
  const header = Buffer.from(
    "52494646247d000057415645666d74201000000001000100803e0000007d00000200100064617461007d0000",
    "hex",
  );
  const upload = (body) => api.fetch("/voice/transcribe", { method: "POST", body });
  const wav = Buffer.concat([header, Buffer.from(samples.buffer)]);
  expect((await api.get("/voice")).body).toMatchObject({ ready: false, problem: expect.any(String) });
  expect((await upload(wav)).status).toBe(503);

  const config = join(app.chantoHome, "config.toml");
  app.write({ [config]: `${app.read(config)}\n[voice]\nbackend = "hosted"\nbase_url = "${app.server.baseUrl}"\n` });
  expect(await (await upload(wav)).json()).toEqual({ text: "Fix the test." });
  expect((await upload("not audio")).status).toBe(400);
});
