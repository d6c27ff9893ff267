import { describe, expect, test } from "bun:test";
import { loadConfig } from "../../src/config/load.ts";
import { listedModels } from "../../src/models/catalog.ts";
import { heldKeys } from "../../src/models/credentials.ts";
import { isLocalHost } from "../../src/models/endpoint.ts";
import { openModel } from "../../src/models/open.ts";
import { configuredSpec } from "../../src/models/spec.ts";
import { HOSTED_PROVIDERS } from "../../src/models/vendors.ts";
import { App, type Environment, fail, ModelServer, Scratch } from "../support/index.ts";
import { Rig } from "./rig.ts";

const KEYS = { OPENAI_API_KEY: "openai-key", ANTHROPIC_API_KEY: "anthropic-key", GROQ_API_KEY: "groq-key" };
const LOCAL = "http://localhost:9/v1";

/** Where a model would be asked, and with which key. Nothing is sent. */
async function route(toml: string, overrides: Record<string, string>, env: Environment = {}): Promise<string> {
  await using scratch = new Scratch({ homeFiles: { ".chanto/config.toml": toml }, env: { ...KEYS, ...env } });
  using _ = scratch.enter();
  const config = await loadConfig({ cwd: scratch.project, frontend: "print", attends: [], overrides });
  const { name, server } = openModel(configuredSpec(config) ?? "", config);
  return `${server.endpoint.kind} ${server.endpoint.baseUrl} ${name} ${server.credential?.key ?? "-"}`;
}

describe("where a model is, and which key it gets", () => {
  test.each([
    [{ model: "qwen3-coder:30b" }, "ollama http://localhost:11434 qwen3-coder:30b -"],
    [{ model: "hf.co/a/b" }, "ollama http://localhost:11434 hf.co/a/b -"],
    [{ model: "gpt-oss:20b" }, "ollama http://localhost:11434 gpt-oss:20b -"],
    [{ model: "Haiku" }, "anthropic https://api.anthropic.com claude-haiku-4-5 anthropic-key"],
    [{ model: "claude-x[1m]" }, "anthropic https://api.anthropic.com claude-x anthropic-key"],
    [{ model: "gpt-5.5" }, "openai-responses https://api.openai.com/v1 gpt-5.5 openai-key"],
    [{ model: "groq/qwen/qwen3" }, "openai https://api.groq.com/openai/v1 qwen/qwen3 groq-key"],
    [
      { provider: "groq", model: "openai/gpt-oss-20b" },
      "openai https://api.groq.com/openai/v1 openai/gpt-oss-20b groq-key",
    ],
    [{ provider: "openai", model: "local" }, "openai http://localhost:8080/v1 local -"],
    [{ provider: "openai", base_url: LOCAL, model: "gpt-5.5" }, `openai ${LOCAL} gpt-5.5 -`],
    [{ provider: "openai-responses", model: "x" }, "openai-responses https://api.openai.com/v1 x openai-key"],
    [{ provider: "anthropic", base_url: `${LOCAL}/`, model: "x" }, "anthropic http://localhost:9 x -"],
    [{ base_url: LOCAL, model: "openai/gpt-oss-20b" }, `openai ${LOCAL} openai/gpt-oss-20b -`],
    [{ base_url: LOCAL, model: "claude-x" }, `openai ${LOCAL} claude-x -`],
    [{ base_url: "http://localhost:9", model: "x" }, "ollama http://localhost:9 x -"],
    [{ base_url: "https://api.groq.com/openai/v1", model: "x" }, "openai https://api.groq.com/openai/v1 x groq-key"],
    [{ base_url: "https://api.groq.com.example/v1", model: "x" }, "openai https://api.groq.com.example/v1 x -"],
  ])("with the flags %j", async (flags, expected) => {
    expect(await route("", flags)).toBe(expected);
  });

  const FILE = `provider = "openai"\nbase_url = "${LOCAL}"\napi_key = "file-key"\nmodel = "local"\n`;
  test.each([
    [{}, `openai ${LOCAL} local file-key`],
    [{ model: "other" }, `openai ${LOCAL} other file-key`],
    [{ model: "haiku" }, "anthropic https://api.anthropic.com claude-haiku-4-5 anthropic-key"],
    [{ provider: "ollama", model: "x" }, "ollama http://localhost:11434 x -"],
    [{ base_url: "http://localhost:7/v1" }, "openai http://localhost:7/v1 local -"],
  ])("with a file's server and key, and the flags %j", async (flags, expected) => {
    expect(await route(FILE, flags)).toBe(expected);
  });

  test.each([
    [
      { ANTHROPIC_DEFAULT_OPUS_MODEL: "claude-x" },
      { model: "opus" },
      "anthropic https://api.anthropic.com claude-x anthropic-key",
    ],
    [{ OLLAMA_HOST: "box" }, { model: "x" }, "ollama http://box:11434 x -"],
    [{ OLLAMA_HOST: "https://box/" }, { model: "x" }, "ollama https://box x -"],
    [{ CHANTO_API_KEY: "mine" }, { base_url: LOCAL, model: "x" }, `openai ${LOCAL} x mine`],
    [
      { ANTHROPIC_BASE_URL: "https://gw.example/api" },
      { model: "claude-x" },
      "anthropic https://gw.example/api claude-x anthropic-key",
    ],
  ])("with the variables %j", async (env, flags, expected) => {
    expect(await route("", flags, env)).toBe(expected);
  });

  test("a provider of one's own gets its kind from its address", async () => {
    const toml = `[providers.box]\nbase_url = "${LOCAL}"\napi_key_env = "BOX_KEY"`;
    expect(await route(toml, { model: "box/x" }, { BOX_KEY: "box-key" })).toBe(`openai ${LOCAL} x box-key`);
  });

  test("a vendor's key does not follow its name to another address", async () => {
    expect(await route(`[providers.groq]\nbase_url = "${LOCAL}"`, { model: "groq/x" })).toBe(`openai ${LOCAL} x -`);
  });

  test("a mistyped provider is named", async () => {
    await expect(route("", { provider: "antropic", model: "x" })).rejects.toMatchObject({
      problem: { fix: "Did you mean anthropic?" },
    });
  });
});

test("private addresses and names are local", () => {
  const local = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    "10.1.2.3",
    "172.31.0.1",
    "192.168.1.5",
    "box",
    "box.local",
    "[fd00::1]",
  ];
  const hosted = ["api.x.ai", "172.32.0.1", "10.example.com", "localhost.example.com", "[2001:db8::1]"];
  expect([...local, ...hosted].filter(isLocalHost)).toEqual(local);
});

describe("on the wire", () => {
  test.each([
    ["ANTHROPIC_API_KEY", ["secret", null]],
    ["ANTHROPIC_AUTH_TOKEN", [null, "Bearer secret"]],
  ])("%s goes to ANTHROPIC_BASE_URL in its own header", async (variable, expected) => {
    await using app = new App({ wire: "messages", connect: false, script: ["Hi"] });
    await app.run(["-p", "Hi", "-m", "sonnet"], {
      env: { ANTHROPIC_BASE_URL: app.server.origin, [variable]: "secret" },
    });
    expect(["x-api-key", "authorization"].map((name) => app.server.last.headers.get(name))).toEqual(expected);
  });

  test("a local model's requests go through no proxy and carry no hosted key", async () => {
    await using proxy = new ModelServer();
    await using app = new App({ script: ["Hi"], env: { ...KEYS, HTTP_PROXY: proxy.origin, http_proxy: proxy.origin } });
    expect((await app.print("Hi")).stdout).toBe("Hi\n");
    expect([proxy.hits, app.server.last.headers.get("authorization")]).toEqual([[], null]);
  });

  test("a redirect is not followed", async () => {
    await using other = new ModelServer();
    await using rig = await Rig.start({ script: [fail(307, "", { location: `${other.baseUrl}/chat/completions` })] });
    expect((await rig.failure()).fix).toContain("follows no redirect");
    expect(other.hits).toEqual([]);
  });

  test("a refused key is named by its source, and never shown", async () => {
    await using rig = await Rig.start({ config: 'api_key = "secret-key"', script: [fail(401, "Bad key secret-key")] });
    const failure = await rig.failure();
    expect(failure.fix).toContain("came from api_key");
    expect(JSON.stringify(failure)).not.toContain("secret-key");
  });

  test("a helper's key is reused, renewed after a 401, and known as a secret", async () => {
    const config = `api_key_helper = 'echo >> "$HOME/runs"; echo key-$(wc -l < "$HOME/runs" | tr -d " ")'`;
    await using rig = await Rig.start({ config, script: ["Hi", fail(401), "Hi"] });
    await rig.reply();
    await rig.reply();
    const sent = rig.server.requests.map(({ headers }) => headers.get("authorization"));
    expect(sent).toEqual(["Bearer key-1", "Bearer key-1", "Bearer key-2"]);
    expect(heldKeys(rig.model.server.config)).toContain("key-2");
  });

  test("a helper that fails says why", async () => {
    await using rig = await Rig.start({ config: `api_key_helper = 'echo locked >&2; exit 3'` });
    expect((await rig.failure()).message).toBe("api_key_helper failed (exit 3). locked");
  });
});

test("every hosted service has a model for a first run to offer", () => {
  expect(HOSTED_PROVIDERS.filter((name) => listedModels(name).length === 0)).toEqual([]);
});
