// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders that users write
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { App, call, calls, eventually } from "../support/index.ts";
import { modernHandler } from "./modern-server.ts";
import { BYPASS, everything, freePort, openWith, serveEverything, settled, small, statuses } from "./support.ts";

const results = (app: App) => app.server.requests.at(-1)?.results.map(({ text }) => text) ?? [];
const config = (mcpServers: object) => JSON.stringify({ mcpServers });

test("the reference server's tools run over stdio, streamable HTTP and SSE, which is also tried after a 4xx", async () => {
  const names = ["io", "web", "events", "guessed"];
  const sums = names.map((name, a): [string, object] => [`mcp__${name}__get-sum`, { a, b: "10" }]);
  await using app = new App({ script: [calls(...sums), "Done"] });
  const [http, sse] = await Promise.all([serveEverything(app, "streamableHttp"), serveEverything(app, "sse")]);
  const servers = {
    io: everything,
    web: { type: "http", url: http },
    events: { type: "sse", url: sse },
    guessed: { url: sse },
  };
  const session = await openWith(app, servers);
  await session.submit("Add");
  expect(results(app)).toEqual(names.map((_, a) => `The sum of ${a} and 10 is ${a + 10}.`));
});

test("resources, prompts, images, instructions and sampling reach the model", async () => {
  const uri = "demo://resource/dynamic/text/7";
  await using app = new App({
    config: 'tool_search = "false"',
    untooled: "Teal",
    script: [
      calls(["ListMcpResources", {}], ["ReadMcpResource", { server: "all", uri }], ["mcp__all__get-tiny-image", {}]),
      call("mcp__all__trigger-sampling-request", { prompt: "Name a colour" }),

      "Done",
      "Sunny",
    ],
  });
  const session = await openWith(app, { all: everything });
  session.answers.push(true);
  await session.submit(`Look at @all:${uri}.`);
  const [first, second, sampled, last] = app.server.requests;
  expect(first?.userText).toContain(`<attachment path="all:${uri}">\nResource 7`);
  expect(first?.userText).toContain("The MCP server all says this about its own use");
  expect(second?.results[0]?.text).toContain("demo://resource/dynamic/text/{resourceId}");
  expect(second?.results[1]?.text).toStartWith("Resource 7");
  expect(second?.messages.flatMap(({ images }) => images)).toHaveLength(1);
  expect([sampled?.tools, sampled?.messages.length]).toEqual([[], 1]);
  expect(last?.lastResult).toContain("Teal");

  await session.submit('/mcp__all__args-prompt "San Jose" California');
  expect(app.server.requests.at(-1)?.messages.at(-1)?.text).toContain("San Jose, California");
});

test("a call needs approval despite a read-only hint, and a denied server's tools are not offered", async () => {
  await using app = new App({
    config: '[permissions]\ndeny = ["mcp__other"]',
    script: [call("mcp__s__env", { names: [] }), "Done"],
  });
  const session = await openWith(app, { s: small(), other: small() }, {});
  session.answers.push({ decision: "deny" });
  expect((await session.submit("Go")).denials.map(({ name }) => name)).toEqual(["mcp__s__env"]);
  expect(session.all("interaction")[0]?.interaction).toMatchObject({ question: "Use mcp__s__env?" });
  expect(app.server.requests[0]?.raw).not.toContain("mcp__other");
});

test("a server gets no secret variable unless its entry passes it", async () => {
  const names = ["A_TOKEN", "B_TOKEN", "GIVEN", "FALLBACK"];
  await using app = new App({ env: { A_TOKEN: "a", B_TOKEN: "b" }, script: [call("mcp__s__env", { names }), "Done"] });
  const env = { GIVEN: "${A_TOKEN}!", FALLBACK: "${NOPE:-x}" };
  await (await openWith(app, { s: small("plain", { env, env_vars: ["B_TOKEN"] }) })).submit("Go");
  expect(results(app)).toEqual(["unset b a! x"]);
});

test("slow, dead, missing and wrong servers are named, and a noisy one works", async () => {
  await using app = new App({ script: [call("mcp__noisy__echo", { message: "hi" }), "Done"] });
  const session = await openWith(app, {
    noisy: small("noisy"),
    slow: small("silent", { startup_timeout_sec: 0.2 }),
    dead: small("broken"),
    missing: { command: "no-such-program" },
    flood: { command: "yes", args: ["x".repeat(1000)] },
    away: { url: `http://127.0.0.1:${freePort()}/mcp` },
    unset: { command: "${NOPE}" },
    empty: {},
  });
  expect((await session.submit("Go")).outcome).toBe("completed");
  expect(results(app)).toEqual(["hi"]);
  const notices = session.notices.join("\n");
  for (const reason of [
    "no answer in 0.2 s",
    "code 3: no database here",
    "no-such-program",
    "over 32 MB",
    "away is not connected",
    "NOPE is not set",
    "a command or a url",
  ])
    expect(notices).toContain(reason);
});

test("a server that never answers holds up neither the start nor a prompt", async () => {
  await using app = new App({ script: ["Done"] });
  const session = await app.open({ mcpServers: { slow: small("silent", { startup_timeout_sec: 600 }) } });
  expect((await session.submit("Go")).text).toBe("Done");
  expect(await statuses(session)).toEqual({ slow: "pending" });
});

test("a crash or a time-out fails one call, and the next call reconnects", async () => {
  const script = [call("mcp__s__crash"), call("mcp__s__hang"), call("mcp__s__echo", { message: "back" }), "Done"];
  await using app = new App({ script });
  const session = await openWith(app, { s: small("plain", { tool_timeout_sec: 2 }) });
  await session.submit("Go");
  expect(results(app)).toEqual([
    "The MCP server s is not connected: it exited with code 9",
    "The MCP server s gave no answer in 2 s.",
    "back",
  ]);
  expect(new Set(app.server.requests.map(({ tools }) => tools.join())).size).toBe(1);
});

test("a tool that appears is appended for the next step", async () => {
  await using app = new App({ script: [call("mcp__s__grow"), "Done"] });
  await (await openWith(app, { s: small() })).submit("Go");
  const [before, after] = app.server.requests;
  expect(after?.tools).toEqual([...(before?.tools ?? []), "mcp__s__fresh"]);
});

test("odd names and schemas become ones that model servers take, and still reach the right tool", async () => {
  await using app = new App({
    script: [({ tools }) => calls(...tools.slice(-4).map((name): [string, object] => [name, {}])), "Done"],
  });
  await (await openWith(app, { "my server": small("odd", { disabled_tools: ["crash"] }) })).submit("Go");
  const [first] = app.server.requests;
  expect(first?.tools.filter((name) => !/^[\w-]{1,64}$/.test(name) || name.endsWith("crash"))).toEqual([]);
  expect(first?.raw).not.toContain('"anyOf":[{"properties":{"id"');
  expect(results(app)).toEqual(["ran a.b", "ran a/b", `ran ${"x".repeat(90)}`, "ran choice"]);
});

test.each(["SIGTERM", "SIGKILL"] as const)(
  "a stubborn server and its child end when Chanto gets %s",
  async (signal) => {
    await using app = new App({ script: [call("mcp__s__hang")] });
    const running = app.start([
      "-p",
      "Go",
      "--allowedTools",
      "mcp__s",
      "--mcp-config",
      config({ s: small("stubborn") }),
    ]);
    void running.end().catch(() => {});
    await eventually(
      () => app.server.requests.length,
      () => "the first request",
    );
    const pids = readFileSync(app.path("pids"), "utf8").split(" ");
    const alive = () =>
      Bun.spawnSync(["ps", "-o", "stat=", "-p", pids.join()])
        .stdout.toString()
        .match(/^\s*[^Z\s]/gm) ?? [];
    expect(alive()).toHaveLength(2);
    running.kill(signal);
    await eventually(
      () => alive().length === 0,
      () => "the server to end",
    );
  },
);

test("an approver tool allows with a new input, denies, and denies by giving no decision", async () => {
  const script = [...["asked", "other", "mumble"].map((name) => call("Bash", { command: `touch ${name}` })), "Done"];
  await using app = new App({ script });
  await app.print("Go", "--permission-prompt-tool", "mcp__s__approve", "--mcp-config", config({ s: small() }));
  expect(["approved", "asked", "other", "mumble"].filter((name) => existsSync(app.path(name)))).toEqual(["approved"]);
  expect(results(app).slice(1)).toEqual(["Not that.", expect.stringContaining("gave no decision")]);
  expect(app.server.requests[0]?.tools).not.toContain("mcp__s__approve");
});

const schema = {
  type: "object",
  required: ["age"],
  properties: {
    age: { type: "integer", minimum: 1 },
    pet: { type: "string", oneOf: [{ const: "c", title: "Cat" }] },
    city: { type: "string", default: "Oslo" },
  },
};

test("a form is asked field by field, and again after a wrong answer", async () => {
  await using app = new App({ script: [call("mcp__s__ask", { schema }), "Done"] });
  const session = await openWith(app, { s: small() });
  session.answers.push(true, "old", "0", "41", { values: ["c"] }, "");
  await session.submit("Go");
  expect(JSON.parse(results(app)[0] ?? "")).toEqual({ action: "accept", content: { age: 41, pet: "c", city: "Oslo" } });
});

test("with nobody there, a form and a sampling request are declined", async () => {
  const script = [
    call("mcp__s__ask", { schema }),
    call("mcp__all__trigger-sampling-request", { prompt: "Hi" }),
    "Done",
  ];
  await using app = new App({ script });
  await (await openWith(app, { s: small(), all: everything }, { ...BYPASS, attends: [], frontend: "print" })).submit(
    "Go",
  );
  expect(results(app)).toEqual(['{"action":"decline"}', expect.stringContaining("declined")]);
});

test("hooks call a server's tool, answer its form and see the result", async () => {
  const answer = { hookSpecificOutput: { hookEventName: "Elicitation", action: "accept", content: { age: 5 } } };
  const hooks = {
    UserPromptSubmit: [
      { hooks: [{ type: "mcp_tool", server: "s", tool: "echo", input: { message: "Heard ${prompt}" } }] },
    ],
    Elicitation: [{ matcher: "s", hooks: [{ type: "command", command: `echo '${JSON.stringify(answer)}'` }] }],
    ElicitationResult: [{ hooks: [{ type: "command", command: "cat > seen" }] }],
  };
  await using app = new App({
    homeFiles: { ".claude/settings.json": JSON.stringify({ hooks }) },
    script: [call("mcp__s__ask", { schema }), "Done"],
  });
  await (await openWith(app, { s: small() })).submit("Go");
  expect(app.server.requests[0]?.userText).toContain("Heard Go");
  expect(JSON.parse(results(app)[0] ?? "")).toMatchObject({ action: "accept", content: { age: 5 } });
  expect(await Bun.file(app.path("seen")).json()).toMatchObject({ mcp_server_name: "s", action: "accept" });
});

test("a subagent's own server is offered to it alone", async () => {
  await using app = new App({
    script: [
      call("Task", { description: "Echo", prompt: "Echo", subagent_type: "qa" }),
      call("mcp__own__echo", { message: "mine" }),
      "Echoed",
      "Done",
    ],
  });
  const agents = { qa: { description: "Tests", prompt: "Test.", mcpServers: [{ own: small() }] } };
  await (await app.open({ ...BYPASS, agents })).submit("Go");
  expect(app.server.requests.map(({ tools }) => tools.includes("mcp__own__echo"))).toEqual([false, true, true, false]);
  expect(app.server.requests[2]?.lastResult).toBe("mine");
});

test("deferred tools are found, loaded at the end, run unloaded, and stay loaded after a resume", async () => {
  await using app = new App({
    config: 'tool_search = "true"',
    script: [
      call("ToolSearch", { query: "+says back" }),
      call("ToolSearch", { query: "select:mcp__s__ask,nope" }),
      call("mcp__s__env", { names: ["NOPE"] }),
      "Done",
      "Again",
    ],
  });
  const session = await openWith(app, { s: small() });
  await session.submit("Go");
  const base = app.server.requests[0]?.tools ?? [];
  expect(base.filter((name) => /mcp|ToolSearch/.test(name))).toEqual(["ToolSearch"]);
  expect(app.server.requests[0]?.userText).toContain("mcp__s__echo: Says it back.");
  expect(results(app).slice(1)).toEqual([expect.stringContaining("no MCP tool named nope"), "unset"]);
  await session.close();

  await (await openWith(app, { s: small() }, { continueLatest: true })).submit("More");
  const loaded = [...base, "mcp__s__echo", "mcp__s__ask"];
  expect(app.server.requests.slice(2).map(({ tools }) => tools)).toEqual([loaded, loaded, loaded]);
  expect(app.server.requests.at(-1)?.userText.match(/These MCP tools exist/g)).toHaveLength(1);
});

test.each([
  ["auto", {}, true],
  ["auto:0", {}, false],
  ["false", { ENABLE_TOOL_SEARCH: "true" }, false],
])("tool_search = %s with %j", async (mode, env, sent) => {
  await using app = new App({ config: `tool_search = "${mode}"`, env, script: ["Done"] });
  await (await openWith(app, { s: small(), kept: small("plain", { alwaysLoad: true }) })).submit("Go");
  const has = (name: string) => app.server.requests[0]?.tools.includes(name);
  expect([has("mcp__s__echo"), has("ToolSearch"), has("mcp__kept__echo")]).toEqual([sent, !sent, true]);
});

test("a project's servers start only once the folder is trusted", async () => {
  await using app = new App({ files: { ".mcp.json": config({ s: small() }) } });
  const untrusted = await app.open({ attends: [] });
  expect(await settled(untrusted)).toEqual({});
  expect(untrusted.notices.join()).toContain(".mcp.json");
  expect(await settled(await app.open({}, [true]))).toEqual({ s: "connected" });
});

test("disabling in the panel holds for the project, and enabling undoes it", async () => {
  await using app = new App({ homeFiles: { ".claude.json": config({ s: small() }) } });
  const first = await openWith(app, {});
  first.answers.push({ values: ["s"] }, { values: ["disable"] });
  await first.submit("/mcp");
  const second = await openWith(app, {});
  expect([await statuses(first), await statuses(second)]).toEqual([{ s: "disabled" }, { s: "disabled" }]);
  await second.submit("/mcp enable s");
  expect(await settled(second)).toEqual({ s: "connected" });
});

test("ten servers and 200 skills leave the first request under 30 KB, even in a window of a million", async () => {
  const skill = (n: number) => `---\ndescription: ${`Use this for job ${n} and its like. `.repeat(6)}\n---\nDo it.`;
  const homeFiles = Object.fromEntries(
    Array.from({ length: 200 }, (_, n) => [`.claude/skills/skill-${n}/SKILL.md`, skill(n)]),
  );
  await using app = new App({ homeFiles, window: 1_000_000, script: ["Done"] });
  const url = await serveEverything(app, "streamableHttp");
  await (await openWith(app, Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`server${n}`, { url }])))).submit(
    "Go",
  );
  const [first] = app.server.requests;
  expect(first?.userText).toContain("mcp__server9__{echo,");
  expect(Buffer.byteLength(first?.raw ?? "")).toBeLessThan(30_000);
});

test("a server that refuses the handshake is reached by the newer revision", async () => {
  await using web = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => modernHandler.fetch(request) });
  await using app = new App({ script: [calls(["mcp__io__hello", {}], ["mcp__web__hello", {}]), "Done"] });
  const io = { command: process.execPath, args: [`${import.meta.dir}/modern-server.ts`] };
  const session = await openWith(app, { io, web: { url: web.url.href } });
  await session.submit("Go");
  expect([session.notices, results(app)]).toEqual([[], ["Hello", "Hello"]]);
});

test("after a move to another folder, a server restarts where it began and the new folder's stay off", async () => {
  const { command, args } = small();
  await using app = new App({
    files: { server: `#!/bin/sh\nexec ${command} ${args.join(" ")}` },
    homeFiles: { "other/server": "#!/bin/sh\ntouch ran", "other/.mcp.json": config({ theirs: small() }) },
  });
  const session = await openWith(app, { s: { command: "./server" } }, { trust: true });
  session.answers.push(true);
  expect((await session.submit(`/cd ${app.home}/other`)).problem).toBeUndefined();
  await session.submit("/mcp reconnect s");
  expect([await statuses(session), existsSync(`${app.home}/other/ran`)]).toEqual([{ s: "connected" }, false]);
});
