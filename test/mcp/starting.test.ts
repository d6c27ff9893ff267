import { expect, test } from "bun:test";
import { App, call } from "../support/index.ts";
import { openTerminal } from "../support/terminal.ts";
import { BYPASS, everything, openWith, small } from "./support.ts";

test("a prompt goes out before a slow server is up, and ToolSearch waits for it", async () => {
  await using app = new App({
    script: [call("ToolSearch", { query: "echo" }), call("mcp__late__echo", { message: "Here" }), "Done"],
  });
  const session = await app.open({ ...BYPASS, mcpServers: { late: small("late"), never: small("silent") } });
  const turn = session.submit("Go");
  const first = await app.server.request(0);
  expect(first.userText).toContain("ToolSearch waits for their tools: late, never");
  expect(first.tools).toContain("ToolSearch");
  app.write({ go: "" });
  await turn;
  expect(app.server.last.results.map(({ text }) => text)).toEqual([expect.stringContaining("mcp__late__echo"), "Here"]);
});

test("a prompt waits for the server whose resource it names, and resources complete after an @", async () => {
  await using app = new App({ script: ["Done"] });
  const session = await app.open({ mcpServers: { docs: everything, never: small("silent") } });
  const mention = "docs:demo://resource/static/document/architecture.md";
  await session.submit(`Read @${mention}`);
  expect(app.server.last.userText).toContain(`<attachment path="${mention}">`);
  expect(await session.client.send("completeResource", { query: "docs:archit" })).toEqual([mention]);
  expect(await session.client.send("completeResource", { query: "do" })).toContain(mention);
  expect(await session.client.send("completeResource", { query: "other" })).toEqual([]);
});

const settings = (values: object) => ({ ".claude/settings.json": JSON.stringify(values) });
const echo = (message: string) => [{ hooks: [{ type: "mcp_tool", server: "s", tool: "echo", input: { message } }] }];

test("a hook's tool runs at the start of a session, and guards even where the model may not call it", async () => {
  const refusal = JSON.stringify({ decision: "block", reason: "Guarded" });
  await using app = new App({
    homeFiles: settings({
      permissions: { deny: ["mcp__s"] },
      hooks: { SessionStart: echo("Early word"), PreToolUse: echo(refusal) },
    }),
    script: [call("Write", { file_path: "a", content: "x" }), "Done"],
  });
  await (await openWith(app, { s: small() })).submit("Go");
  expect(app.server.requests[0]?.userText).toContain("Early word");
  expect(app.server.last.lastResult).toContain("Guarded");
  expect(app.exists("a")).toBe(false);
});

test("Tab completes a resource in the prompt box", async () => {
  await using app = new App();
  const terminal = await openTerminal(app, ["--mcp-config", JSON.stringify({ docs: everything })]);
  await terminal.sees("MCP connecting");
  await terminal.loses("MCP connecting");
  terminal.type("@docs:archit");
  await terminal.sees("architecture.md");
  terminal.press("tab");
  await terminal.sees("> @docs:demo://resource/static/document/architecture.md");
});
