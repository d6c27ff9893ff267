import { describe, expect, spyOn, test } from "bun:test";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { modelsFeature } from "../../src/features/models/feature.ts";
import { listModels } from "../../src/models/list.ts";
import { App, call, type LocalSession, ModelServer, ndjson, writeFiles } from "../support/index.ts";
import { Rig } from "./rig.ts";

const saved = (app: App) => Bun.TOML.parse(readFileSync(join(app.chantoHome, "config.toml"), "utf8"));
const status = async (session: LocalSession) => (await session.client.snapshot()).status;
const pick = (value: string, action?: string) => ({ values: [value], action });
const table = (name: string, { baseUrl }: ModelServer) => `[providers.${name}]\nbase_url = "${baseUrl}"\n`;

describe("/model", () => {
  test("switches and saves the default, unless it is for the session only", async () => {
    await using app = new App({ models: ["a", "b", "c"], otherwise: "Hi" });
    const session = await app.open();
    await session.submit("/model b");
    await session.submit("/model --session openai/c");
    await session.submit("Hi");
    await app.print("Hi");
    expect(app.server.requests.map(({ model }) => model)).toEqual(["c", "b"]);
    expect((await status(session)).model).toEqual({ spec: "openai/c", name: "c", local: true });
  });

  test("offers a picker, in which ctrl+s saves nothing", async () => {
    await using app = new App({ models: ["a", "b", "nomic-embed-text"] });
    const session = await app.open();
    const done = session.submit("/model");
    const question = await session.answer(pick("openai/b", "--session"));
    await done;
    const values = ["openai/a", "openai/b", "+key", "+download", "+server"];
    expect(question).toMatchObject({ initial: "openai/a", options: values.map((value) => ({ value })) });
    expect([(await status(session)).model?.name, saved(app)]).toMatchObject(["b", { model: "a" }]);
  });

  test("during a turn takes effect at the next step", async () => {
    await using app = new App({ models: ["a", "b"], files: { "a.txt": "x" } });
    const session = await app.open();
    app.server.script.push(async () => {
      await session.submit("/model --session b");
      return call("Read", { file_path: "a.txt" });
    }, "Done");
    await session.submit("Look");
    expect(app.server.requests.map(({ model }) => model)).toEqual(["a", "b"]);
  });

  test("is announced before and after, and can be refused", async () => {
    const heard: string[] = [];
    using stack = new DisposableStack();
    modelsFeature.milestone = ({ name, data }) => {
      if (name.endsWith("ModelSwitch")) heard.push(`${name} ${data.to_model}`);
      return data.to_model === "openai/c" ? "Too dear" : undefined;
    };
    stack.defer(() => void delete modelsFeature.milestone);
    await using app = new App({ models: ["a", "b", "c"] });
    const session = await app.open();
    await session.submit("/model b");
    expect((await session.submit("/model c")).problem?.message).toContain("Too dear");
    expect(heard).toEqual(["PreModelSwitch openai/b", "PostModelSwitch openai/b", "PreModelSwitch openai/c"]);
    expect(saved(app)).toMatchObject({ model: "openai/b" });
  });

  test("catches a mistyped name", async () => {
    await using app = new App({ wire: "ollama", models: ["qwen3:8b"] });
    const session = await app.open({}, [false]);
    expect((await session.submit("/model qwen:8b")).problem?.message).toContain("did you mean qwen3:8b?");
    expect(saved(app)).toMatchObject({ model: "qwen3:8b" });
  });

  test.each(["", 'provider = "groq"\n'])("leaves a file's key with its own server (%#)", async (provider) => {
    await using other = new ModelServer({ script: ["Hi"] });
    const config = ({ baseUrl }: ModelServer) =>
      `${provider}base_url = "${baseUrl}"\napi_key = "mine"\nmodel = "a"\n${table("other", other)}`;
    await using app = new App({ connect: false, config, script: ["Hi"] });
    await (await app.open()).submit("/model other/b");
    await app.print("Hi");
    await app.print("Hi", "-m", `${provider ? "groq" : "openai"}/a`);
    expect([other, app.server].map(({ last }) => last.headers.get("authorization"))).toEqual([null, "Bearer mine"]);
  });

  test.each([
    ["compact", "small/scripted", 1],
    ["switch", "small/scripted", 0],
    ["cancel", "openai/scripted", 0],
    [undefined, "small/scripted", 1],
  ])("to a smaller window, answered %p", async (answer, spec, summaries) => {
    await using small = new ModelServer({ window: 8000 });
    await using app = new App({ script: ["word ".repeat(8000), "The summary"], config: table("small", small) });
    const session = await app.open(answer ? {} : { attends: [] }, answer ? [pick(answer)] : []);
    await session.submit("Talk");
    await session.submit("/model small/scripted");
    expect((await status(session)).model?.spec).toBe(spec);
    expect(app.server.requests).toHaveLength(1 + summaries);
    expect(small.requests).toEqual([]);
  });
});

test("/effort and /think change the next request", async () => {
  await using app = new App({ wire: "responses", otherwise: "Hi" });
  const session = await app.open();
  for (const command of ["/effort XHIGH", "/think off", "/think low", "/effort auto"]) {
    await session.submit(command);
    await session.submit("Hi");
  }
  expect(app.server.requests.map(({ body }) => body.reasoning.effort)).toEqual(["xhigh", "none", "low", undefined]);
  expect((await session.submit("/effort huge")).problem?.fix).toContain("low, medium");
});

test("a resumed session keeps its model, address and effort, unless a flag names another", async () => {
  await using app = new App({ connect: false, otherwise: "Hi" });
  app.env.OLLAMA_HOST = app.server.origin;
  await app.print("One", "--base-url", app.server.baseUrl, "-m", "a", "--effort", "low");
  await app.print("Two", "-c");
  await app.print("Three", "-c", "--effort", "high", "--base-url", app.server.baseUrl, "-m", "b");
  await app.print("Four", "-c", "-m", "c");
  expect(app.server.requests.map(({ model, body }) => `${model} ${body.reasoning_effort}`)).toEqual([
    "a low",
    "a low",
    "b high",
    "c high",
  ]);
  expect(app.server.last.wire).toBe("chat");
});

describe("logins", () => {
  test("a key from standard input is kept private, sent only to its server, and removed by logout", async () => {
    await using other = new ModelServer({ script: ["Hi"] });
    await using app = new App({ otherwise: "Hi" });
    const login = await app.run(["login", "openai", "--with-api-key"], { stdin: "\ufeffsecret-key\r\n" });
    expect(login.code).toBe(0);
    expect(login.stdout + login.stderr).not.toContain("secret-key");
    expect(statSync(join(app.chantoHome, "auth.json")).mode & 0o777).toBe(0o600);
    await app.print("Hi");
    await app.print("Hi", "--base-url", other.baseUrl);
    await app.run(["logout", "openai"]);
    await app.print("Hi");
    const sent = [...app.server.requests, other.last].map(({ headers }) => headers.get("authorization"));
    expect(sent).toEqual(["Bearer secret-key", null, null]);
  });

  test("/login adds and switches accounts, and leaves the model alone", async () => {
    await using app = new App({ otherwise: "Hi" });
    const session = await app.open({}, ["home-key", "work-key"]);
    for (const command of ["/login openai", "/login openai work", "/login openai default", "/login openai work"]) {
      await session.submit(command);
      await session.submit("Hi");
    }
    const sent = app.server.requests.map(({ headers, model }) => `${model} ${headers.get("authorization")?.slice(7)}`);
    expect(sent).toEqual(["home", "work", "home", "work"].map((name) => `scripted ${name}-key`));
  });

  test("a key that the server refuses is not saved", async () => {
    await using app = new App({ routes: { "/v1/models": () => new Response("Bad key", { status: 401 }) } });
    const session = await app.open({}, ["wrong-key"]);
    expect((await session.submit("/login openai")).problem?.fix).toContain("not saved");
    expect(app.exists(join(app.chantoHome, "auth.json"))).toBe(false);
  });

  test("a damaged file is named and left as it is", async () => {
    await using app = new App({ homeFiles: { ".chanto/auth.json": '{"a": secret' } });
    const { code, stderr } = await app.run(["login", "openai", "--with-api-key"], { stdin: "key\n" });
    expect([code, stderr]).toEqual([1, expect.stringContaining("auth.json: it is not JSON")]);
    expect(app.read(join(app.chantoHome, "auth.json"))).toBe('{"a": secret');
  });
});

test("models and providers list what there is", async () => {
  await using app = new App({ models: ["a", "b"], env: { ANTHROPIC_API_KEY: "key" } });
  await using gateway = new ModelServer();
  const models = await app.run(["models", "openai"]);
  expect(models.stdout).toMatch(/openai\/a .*in use.*\nopenai\/b /);
  const providers = await app.run(["providers"], { env: { ANTHROPIC_BASE_URL: gateway.origin } });
  expect(providers.stdout).toMatch(/anthropic .*key from \$ANTHROPIC_API_KEY/);
  expect(providers.stdout).toMatch(/openai .*2 models/);
  expect(gateway.hits).toEqual([]);
});

test("a server that does not list its models in time is said to be slow", async () => {
  await using rig = await Rig.start({ routes: { "/v1/models": () => new Promise(() => {}) } });
  expect((await listModels(rig.model.server, 20)).failure?.kind).toBe("timeout");
});

test("while a local model is in use, listing models asks no hosted service", async () => {
  await using app = new App({ env: { ANTHROPIC_API_KEY: "key" } });
  const session = await app.open();
  using fetch = spyOn(globalThis, "fetch").mockRejectedValue(new Error("Not sent"));
  await session.submit("/models");
  expect(new Set(fetch.mock.calls.map(([url]) => new URL(String(url)).origin))).toEqual(new Set([app.server.origin]));
  expect(JSON.stringify(session.views)).toContain("anthropic/claude-haiku-4-5");
});

describe("a first run", () => {
  const withOllama = (options: ConstructorParameters<typeof App>[0]) => {
    const app = new App({ wire: "ollama", connect: false, ...options });
    Object.assign(app.env, { OLLAMA_HOST: app.server.origin, CHANTO_LOCAL_SERVERS: "ollama" });
    return app;
  };

  test("with nothing to find gives the guide, and hands the prompt back", async () => {
    await using app = new App({ connect: false });
    expect(await app.print("Hi")).toMatchObject({ code: 1, stderr: expect.stringContaining("ollama pull") });
    const session = await app.open({}, [null]);
    expect((await session.submit("My long prompt")).outcome).toBe("failed");
    expect(session.all("draft")).toMatchObject([{ text: "My long prompt" }]);
  });

  test("without a terminal uses a lone model unsaved, and lists several", async () => {
    await using app = withOllama({ models: ["only"], script: ["Hi"] });
    expect(await app.print("Hi")).toMatchObject({
      stdout: "Hi\n",
      stderr: expect.stringContaining("Using ollama/only"),
    });
    expect(app.exists(join(app.chantoHome, "config.toml"))).toBe(false);
    const several = await app.run(["-p", "Hi"], { env: { GROQ_API_KEY: "key" } });
    expect(several).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/-m.*setup.*\n {2}groq\/.*\n {2}ollama\/only/),
    });
  });

  test("with only an address uses the model that is there", async () => {
    await using app = new App({ connect: false, script: ["Hi"] });
    expect((await app.print("Hi", "--base-url", app.server.baseUrl)).stdout).toBe("Hi\n");
  });

  test("ranks Codex's model, keys, coders and the rest, and saves the pick", async () => {
    await using app = withOllama({
      models: ["llama3", "qwen3-coder"],
      env: { OPENAI_API_KEY: "a", GROQ_API_KEY: "b" },
    });
    writeFiles(app.home, { ".codex/config.toml": 'model = "gpt-5.5"' });
    const session = await app.open({}, [pick("ollama/qwen3-coder")]);
    const values = [
      "openai/gpt-5.5",
      "groq/openai/gpt-oss-120b",
      "ollama/qwen3-coder",
      "ollama/llama3",
      "+key",
      "+download",
      "+server",
    ];
    expect(session.all("interaction")[0]?.interaction).toMatchObject({ options: values.map((value) => ({ value })) });
    expect([saved(app), (await status(session)).model?.name]).toEqual([{ model: "ollama/qwen3-coder" }, "qwen3-coder"]);
  });

  test("downloads an Ollama model with progress, and goes back to the list after a failure", async () => {
    const part = (completed: number) => ({ status: "pulling abc", digest: "abc", total: 4e9, completed });
    const pulls = [ndjson({ error: "file does not exist" }), ndjson(part(1e9), part(3e9), { status: "success" })];
    await using app = withOllama({ models: [], routes: { "/api/pull": () => new Response(pulls.shift()?.join("")) } });
    const session = await app.open({}, [
      pick("+download"),
      { values: [], text: "nope" },
      pick("+download"),
      pick("qwen3:8b"),
    ]);
    expect(session.notices.join()).toMatch(/Could not download nope.*file does not exist/);
    expect(session.all("activity").filter(({ text }) => text)).toMatchObject([
      { text: "Downloading qwen3:8b: 1.0 of 4.0 GB", fraction: 0.25 },
      { fraction: 0.75 },
    ]);
    expect(saved(app)).toEqual({ model: "ollama/qwen3:8b" });
  });

  test("takes a pasted key", async () => {
    await using app = new App({ wire: "messages", connect: false, models: ["claude-x"], script: ["Hi"] });
    app.env.ANTHROPIC_BASE_URL = app.server.origin;
    const session = await app.open({}, [pick("+key"), pick("anthropic"), " pasted-key "]);
    await session.submit("Hi");
    expect([app.server.last.model, app.server.last.headers.get("x-api-key")]).toEqual(["claude-x", "pasted-key"]);
  });

  test("takes a server's address, which the next run finds too", async () => {
    await using app = new App({ connect: false, script: ["Hi"] });
    await app.open({}, [pick("+server"), new URL(app.server.origin).host]);
    expect(saved(app)).toEqual({ model: "server/scripted", providers: { server: { base_url: app.server.baseUrl } } });
    expect((await app.print("Hi")).stdout).toBe("Hi\n");
  });
});
