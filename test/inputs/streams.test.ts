import { expect } from "bun:test";
import { symlinkSync, truncateSync } from "node:fs";
import { call, calls, needs, Running, Scratch } from "../support/index.ts";
import { CAP, CappedApp } from "./capped.ts";

const test = (name, body) => needs("prlimit")(name, body, 60_000);

/** A body that never ends. */
function endless(type, start = "", status = 200) {
  const filler = Buffer.alloc(1 << 20, "x");
  const body = new ReadableStream({
    start: (stream) => stream.enqueue(Buffer.from(start)),
    pull: (stream) => Bun.sleep(0).then(() => stream.enqueue(filler)),
  });
  return new Response(body, { status, headers: { "content-type": type } });
}

function addVast(app, ...names) {
  for (const name of names) {
    app.write({ [name]: "" });
    truncateSync(app.path(name), 4e9);
  }
}

test("the memory cap stops a program that reads without a limit", async () => {
  await using scratch = new Scratch();
  const hold = (megabytes) => {
    const code = `const all = Array.from({ length: ${megabytes / 100} }, () => Buffer.alloc(1e8, 1)); console.log(all.length)`;
    return new Running([...CAP, process.execPath, "-e", code], { cwd: scratch.project, env: scratch.env }).end();
  };
  expect((await hold(100)).stdout).toBe("1\n");
  expect((await hold(1200)).stderr).toMatch(/out of memory/i);
});

test("endless standard input is refused, in each mode that reads it", async () => {
  await using app = new CappedApp();
  expect((await app.shell('yes | "$@" -p hi')).stderr).toContain("The piped input is over 10 MB");
  const longLine = 'head -c 1200000000 /dev/zero | "$@"';
  const streamed = await app.shell(`${longLine} -p --verbose --input-format stream-json --output-format stream-json`);
  expect(streamed.stdout).toContain("The line is over 50 MB");
  expect(await app.shell(`${longLine} --plain`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("over 50 MB"),
  });
  expect(app.server.requests).toEqual([]);
});

test("a flag's file may be a pipe", async () => {
  await using app = new CappedApp({ otherwise: "Fine." });
  await app.shell('"$@" -p hi --system-prompt-file <(echo Be; sleep 0.2; echo brief) </dev/null');
  expect(app.server.last.system).toContain("Be\nbrief");
  await app.shell(`"$@" -p hi --settings <(echo '{"model": "piped"}') </dev/null`);
  expect(app.server.last.model).toBe("piped");
});

test("tools, mentions and imports refuse vast and endless files", async () => {
  const read = (file_path) => ["Read", { file_path }];
  const edit = ["NotebookEdit", { notebook_path: "a.ipynb", cell_id: "a", new_source: "" }];
  await using app = new CappedApp({ script: [calls(read("a.png"), read("a.pdf"), read("wide.png"), edit), "Fine."] });
  addVast(app, "a.png", "a.pdf", "a.ipynb", "a.jsonl");
  // A header that claims 16,000 pixels a side.
  const header = Buffer.from("4948445200003e8000003e800806000000", "hex");
  const checksum = Buffer.from(Bun.hash.crc32(header).toString(16).padStart(8, "0"), "hex");
  const rest = Buffer.from("0000000049444154" + "35af061e", "hex");
  app.write({ "wide.png": Buffer.concat([Buffer.from("89504e470d0a1a0a0000000d", "hex"), header, checksum, rest]) });
  for (const name of ["zero", ".gitignore"]) symlinkSync("/dev/zero", app.path(name));

  const { stderr } = await app.print("See @zero and @a.png", "--permission-mode", "acceptEdits");
  expect(stderr).toMatch(/zero.*not a regular file[\s\S]*a\.png.*over 20 MB/);
  const causes = ["over 20 MB", "over 100 MB", "over 120 million pixels", "over 20 MB"];
  expect(app.server.last.results.map(({ text }) => text)).toEqual(causes.map((one) => expect.stringContaining(one)));
  expect((await app.run(["import-session", "a.jsonl"])).stderr).toContain("it is over 500 MB");
});

test("a command's or a hook's endless output is cut", async () => {
  await using app = new CappedApp({
    script: [call("Bash", { command: "yes 0123456789012345678901234567890123456789 | head -c 100000000" }), "Fine."],
    config: '[sandbox]\nenabled = false\n[[hooks.UserPromptSubmit]]\nhooks = [{ type = "command", command = "yes" }]',
  });
  const { code, stderr } = await app.print("hi", "--allowedTools", "Bash");
  expect([code, app.server.last.lastResult.length < 40_000]).toEqual([0, true]);
  expect(stderr).toContain("4 MB");
});

test("a key helper's endless output is refused", async () => {
  await using app = new CappedApp({ config: 'api_key_helper = "yes"' });
  expect((await app.print("hi")).stderr).toContain("api_key_helper printed over 1 MB");
});

for (const [what, path, args, reply, message] of [
  ["event", "/v1/chat/completions", ["-p", "hi"], () => endless("text/event-stream", "data: "), "over 200 MB"],
  ["JSON reply", "/v1/chat/completions", ["-p", "hi"], () => endless("application/json", "{"), "over 200 MB"],
  ["error", "/v1/chat/completions", ["-p", "hi"], () => endless("text/plain", "Wrong ", 400), "answered 400: Wrong"],
  ["list", "/v1/models", ["models", "openai"], () => endless("application/json", "{"), "over 32 MB"],
]) {
  test(`a model server's endless ${what} is refused`, async () => {
    await using app = new CappedApp({ routes: { [path]: reply } });
    const { stdout, stderr } = await app.run(args);
    expect(stdout + stderr).toContain(message);
  });
}

for (const [type, start] of [
  ["application/json", "{"],
  ["text/event-stream", "data: "],
]) {
  test(`an MCP server's endless ${type} result is refused`, async () => {
    const results = {
      initialize: {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "a", version: "1" },
      },
      "tools/list": { tools: [{ name: "flood", inputSchema: { type: "object" } }] },
    };
    const mcp = async (request) => {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const { id, method } = await request.json();
      if (id === undefined) return new Response(null, { status: 202 });
      return results[method] ? Response.json({ jsonrpc: "2.0", id, result: results[method] }) : endless(type, start);
    };
    await using app = new CappedApp({
      script: [call("mcp__a__flood"), "Fine."],
      routes: { "/mcp": mcp },
      config: ({ origin }) => `[mcp_servers.a]\nurl = "${origin}/mcp"`,
    });
    await app.print("hi", "--allowedTools", "mcp__a");
    expect(app.server.last.lastResult).toContain("over 32 MB");
  });
}

test("token counts that are not numbers count as none", async () => {
  const usage = {
    prompt_tokens: "12",
    completion_tokens: {},
    prompt_tokens_details: { cached_tokens: null },
    cost: -1,
  };
  const frame = { choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }], usage };
  await using app = new CappedApp({ script: [{ raw: [`data: ${JSON.stringify(frame)}\n\ndata: [DONE]\n\n`] }] });
  const result = (await app.print("hi", "--output-format", "json")).json();
  expect(result).toMatchObject({ total_cost_usd: 0, usage: { input_tokens: 12, output_tokens: expect.any(Number) } });
});
