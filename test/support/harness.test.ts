import { expect, test } from "bun:test";
import { homedir } from "node:os";
import { call, cutAfter, ModelServer, Scratch } from "./index.ts";

const childHome = () => Bun.spawnSync(["sh", "-c", "printf %s $HOME"]).stdout.toString();

function post(server, messages) {
  const body = JSON.stringify({ model: "m", stream: true, messages });
  return fetch(`${server.baseUrl}/chat/completions`, { method: "POST", body });
}

test("tests and their children see only a scratch home", async () => {
  expect(homedir()).toContain("chanto-test-");
  await using scratch = new Scratch();
  {
    using _ = scratch.enter();
    expect([homedir(), childHome()]).toEqual([scratch.home, scratch.home]);
  }
  expect(homedir()).not.toBe(scratch.home);
  expect(childHome()).toBe(homedir());
});

test("the scripted model refuses what real servers refuse, and keeps its step", async () => {
  await using server = new ModelServer({ script: [call("Read")], window: 100 });
  const asked = (json) => ({ role: "assistant", tool_calls: [{ id: "a", function: { name: "R", arguments: json } }] });
  const result = { role: "tool", tool_call_id: "a", content: "a literal \\ud83d" };
  await post(server, [asked("{}")]);
  await post(server, [result]);
  await post(server, [asked('{"a'), result]);
  await post(server, [{ role: "user", content: "\ud83d" }]);
  await post(server, [{ role: "user", content: "x".repeat(400) }]);
  expect(await (await post(server, [asked("{}"), result])).text()).toContain('"name":"Read"');
  expect(server.requests.map(({ refused }) => refused)).toEqual([
    expect.stringContaining("without `tool_result`"),
    expect.stringContaining("unexpected `tool_use_id`"),
    expect.stringContaining("arguments as JSON"),
    expect.stringContaining("surrogate"),
    "overflow",
    undefined,
  ]);
});

test("a cut reply breaks the connection", async () => {
  await using server = new ModelServer({ script: [cutAfter("Half")] });
  const response = await post(server, []);
  await expect(response.text()).rejects.toThrow();
});
