import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { App, call, chantoCommand, eventually, fail, stallAfter } from "../support/index.ts";

const HOSTILE = "a\x1b]0;title\x07b\x1b]52;c;eA==\x07\x1b[31mc\rd";
const files = { "a.txt": "alpha\n" };
const readA = call("Read", { file_path: "a.txt" });

test("text is the last reply without escapes, and JSON carries it unchanged", async () => {
  await using app = new App({ files, script: [{ ...readA, text: "Looking." }, HOSTILE, HOSTILE] });
  expect(await app.print("hi")).toMatchObject({ code: 0, stdout: "abcd\n", stderr: "" });
  expect((await app.print("hi", "--output-format", "json", "--verbose")).json().at(-1).result).toBe(HOSTILE);
});

test("--verbose shows the steps on stderr", async () => {
  await using app = new App({ files, script: [{ ...readA, text: HOSTILE }, "done"] });
  const { stdout, stderr } = await app.print("hi", "--verbose");
  expect(stdout).toBe("done\n");
  expect(stderr).toStartWith("abcd\nRead(a.txt)\n");
});

test("json totals cover the whole session, and stream-json's the prompt", async () => {
  const usage = { input: 100, output: 5 };
  await using app = new App({
    files,
    script: [{ ...readA, usage, delayMs: 300 }, ...["one", "two", "three"].map((text) => ({ text, usage }))],
  });
  const first = (await app.print("hi", "--output-format=json")).json();
  expect(first).toMatchObject({
    type: "result",
    subtype: "success",
    is_error: false,
    result: "one",
    num_turns: 2,
    tool_calls: 1,
    price_unknown: false,
  });
  const second = (await app.print("more", "-c", "--output-format=json")).json();
  expect(second).toMatchObject({
    session_id: first.session_id,
    num_turns: 3,
    tool_calls: 1,
    usage: { input_tokens: 300, output_tokens: 15 },
  });
  expect(first.duration_api_ms).toBeGreaterThanOrEqual(290);
  expect(second.duration_api_ms).toBeGreaterThanOrEqual(first.duration_api_ms);
  expect(second.duration_ms).toBeGreaterThan(first.duration_ms);
  const third = (await app.print("more", "-r", first.session_id, "--json")).events().at(-1);
  expect(third).toMatchObject({
    num_turns: 1,
    tool_calls: 0,
    usage: { input_tokens: 100 },
    modelUsage: { [app.server.model]: { inputTokens: 400 } },
  });
});

test("stream-json has init, an event for each block and result, and the result", async () => {
  await using app = new App({ files, script: [{ ...readA, text: "Looking." }, "done"] });
  const events = (await app.print("hi", "--output-format", "stream-json")).events();
  expect(events).toMatchObject([
    {
      type: "system",
      subtype: "init",
      cwd: app.project,
      model: app.server.model,
      permissionMode: "default",
      tools: expect.arrayContaining(["Read"]),
    },
    {
      type: "assistant",
      parent_tool_use_id: null,
      message: { role: "assistant", content: [{ type: "text", text: "Looking." }] },
    },
    {
      type: "assistant",
      message: {
        id: events[1].message.id,
        content: [{ type: "tool_use", name: "Read", input: { file_path: "a.txt" } }],
      },
    },
    {
      type: "user",
      message: {
        content: [
          {
            type: "tool_result",
            tool_use_id: events[2].message.content[0].id,
            content: expect.stringContaining("alpha"),
            is_error: false,
          },
        ],
      },
    },
    { type: "assistant", message: { content: [{ text: "done" }] } },
    { type: "result", result: "done" },
  ]);
  expect(new Set(events.map((event) => event.session_id)).size).toBe(1);
  expect(new Set(events.map((event) => event.uuid)).size).toBe(events.length);
});

test.each(["ollama", "chat", "responses", "messages"])(
  "partial messages rebuild the reply on the %s wire",
  async (wire) => {
    await using app = new App({
      wire,
      files,
      script: [{ ...readA, reasoning: "Let me see.", text: "Looking now.", chunkChars: 4 }, "done"],
    });
    const lines = (await app.print("hi", "--json", "--include-partial-messages")).events();
    const events = lines.flatMap(({ event }) => event ?? []);
    const first = events.slice(0, events.findIndex(({ type }) => type === "message_stop") + 1);
    expect(first.map(({ type }) => type).join(" ")).toMatch(
      /^message_start( content_block_start( content_block_delta)+ content_block_stop){3} message_delta message_stop$/,
    );
    const joined = (field) => first.map(({ delta }) => delta?.[field] ?? "").join("");
    expect([joined("thinking"), joined("text"), JSON.parse(joined("partial_json"))]).toEqual([
      "Let me see.",
      "Looking now.",
      { file_path: "a.txt" },
    ]);
    expect(first.at(-2).delta.stop_reason).toBe("tool_use");
    const whole = lines.find(({ message }) => message?.content[0].type === "tool_use").message;
    expect([first[0].message.id, first.findLast(({ content_block }) => content_block).content_block.id]).toEqual([
      whole.id,
      whole.content[0].id,
    ]);
  },
);

test("a denial goes to stderr and into the result, and the run goes on", async () => {
  await using app = new App({ script: [call("Write", { file_path: "b.txt", content: "x" }), "could not"] });
  const run = await app.print("hi", "--output-format", "json");
  expect([run.code, app.exists("b.txt")]).toEqual([0, false]);
  expect(run.stderr).toMatch(/^Denied Write\(b.txt\): .*Edit\(/s);
  expect(run.json().permission_denials).toMatchObject([{ tool_name: "Write", tool_input: { file_path: "b.txt" } }]);
});

test("a failed request and the turn limit exit 1 in Claude Code's shapes", async () => {
  await using app = new App({ files, script: [fail(400, "Bad thing"), fail(400, "Bad thing"), readA] });
  const failed = await app.print("hi", "--output-format", "json");
  expect([failed.code, failed.json()]).toMatchObject([
    1,
    { subtype: "success", is_error: true, api_error_status: 400, terminal_reason: "api_error" },
  ]);
  expect(await app.print("hi")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^API Error: .*Bad thing/s),
    stderr: expect.stringContaining("Bad thing"),
  });
  const limited = await app.print("hi", "--output-format", "json", "--max-turns", "1");
  expect([limited.code, limited.json()]).toMatchObject([
    1,
    { subtype: "error_max_turns", is_error: true, errors: [expect.stringContaining("--max-turns")] },
  ]);
});

test("usage errors exit 2 and other early errors 1, with nothing on stdout", async () => {
  await using app = new App();
  expect(await app.run(["--nope"])).toMatchObject({ code: 2, stdout: "" });
  for (const [args, message] of [
    [["-p"], "no prompt"],
    [["--json", "-r", "nope", "hi"], "nope"],
    [["-C", "gone", "hi"], "no folder"],
    [["-p", "/hlep"], "/help"],
  ])
    expect(await app.run(args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});

test("piped text follows the argument or stands alone, and -p is implied on a pipe", async () => {
  await using app = new App({ script: ["one", "two"] });
  expect((await app.run(["review this"], { stdin: "the diff" })).stdout).toBe("one\n");
  expect(app.server.last.userText).toContain("review this\nthe diff");
  await app.run([], { stdin: "\uFEFFonly piped" });
  expect(app.server.last.userText).toMatch(/(?<!\uFEFF)only piped/);
});

test("an @path in the argument attaches its file, and one in piped text does not", async () => {
  await using app = new App({ files: { ...files, "b.txt": "beta\n" }, config: "primer = false\n", script: ["ok"] });
  await app.run(["compare with @a.txt"], { stdin: "a log that says @b.txt" });
  expect(app.server.last.userText).toContain("alpha");
  expect(app.server.last.userText).not.toContain("beta");
});

test("a silent pipe is skipped", async () => {
  await using app = new App({ script: ["ok"] });
  expect(await app.start(["-p", "hi"]).finished).toMatchObject({
    code: 0,
    stdout: "ok\n",
    stderr: expect.stringContaining("skipped"),
  });
}, 15_000);

/** Runs a shell line in which "$@" is Chanto. */
async function inShell(app, line) {
  const shell = Bun.spawn(["bash", "-c", line, "bash", ...chantoCommand()], {
    cwd: app.project,
    env: app.env,
    stderr: "pipe",
  });
  return { stdout: await shell.stdout.text(), stderr: await shell.stderr.text(), code: await shell.exited };
}

test("endless input is refused before any request", async () => {
  await using app = new App();
  expect(await inShell(app, 'yes | "$@" -p hi')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("over 10 MB"),
  });
  expect(app.server.requests).toEqual([]);
});

test("a reader that leaves ends the run quietly, and a slow one gets everything", async () => {
  const text = "word ".repeat(40_000);
  await using app = new App({ window: 1e6, script: [{ text, chunkChars: 50, end: "stall" }, text] });
  expect(await inShell(app, 'set -o pipefail; "$@" --json --include-partial-messages hi | head -c 1')).toEqual({
    code: 141,
    stdout: "{",
    stderr: "",
  });
  expect((await inShell(app, '"$@" hi | (sleep 0.3; cat)')).stdout).toBe(`${text}\n`);
});

test.each([
  ["SIGTERM", 143, "assistant"],
  ["SIGHUP", 129, "assistant"],
  ["SIGINT", 1, "result"],
])("%s saves the prompt and the partial reply, and exits %d", async (signal, code, lastWhole) => {
  await using app = new App({ script: [stallAfter("Half of it"), "rest"] });
  const running = app.start(["--json", "--include-partial-messages", "explain this"]);
  void running.end();
  await running.sees("Half of it");
  const run = await running.kill(signal);
  expect([run.code, run.events().findLast(({ event }) => !event).type]).toEqual([code, lastWhole]);
  await app.print("go on", "-c");
  expect(app.server.last.userText).toContain("explain this");
  expect(app.server.last.messages.find(({ role }) => role === "assistant").text).toContain("Half of it");
});

test("a command's view is the answer", async () => {
  await using app = new App();
  expect((await app.print("/help")).stdout).toMatch(/\/exit .*\(also \/quit\)/);
  expect((await app.print("/help quit", "--output-format", "json")).json()).toMatchObject({
    result: expect.stringContaining("/exit"),
    num_turns: 0,
  });
  expect(await app.print("/exit")).toMatchObject({ code: 0, stdout: "" });
});

test("the log is private, holds no content, and drops old days", async () => {
  await using app = new App({
    files,
    script: [readA, "secret reply"],
    homeFiles: { ".chanto/logs/chanto-2001-01-01.log": "" },
  });
  const { stderr } = await app.print("secret prompt", "--debug");
  const [path, ...others] = readdirSync(join(app.chantoHome, "logs")).map((name) => join(app.chantoHome, "logs", name));
  const log = readFileSync(path, "utf8");
  expect([others, statSync(path).mode & 0o777, stderr]).toEqual([[], 0o600, log]);
  expect(Bun.JSONL.parse(log).map(({ event }) => event)).toEqual([
    "start",
    "request",
    "reply",
    "call",
    "request",
    "reply",
    "turn",
  ]);
  expect(log).not.toMatch(/secret|alpha|a\.txt/);
  expect((await app.run(["logs", "--tail", "1"])).json()).toMatchObject({ event: "turn", outcome: "completed" });
});

test("a filter narrows what --debug copies", async () => {
  await using app = new App({ files, script: [readA, "ok"] });
  const { stderr } = await app.print("hi", "--debug", "api,!reply");
  expect(Bun.JSONL.parse(stderr).map(({ event }) => event)).toEqual(["request", "request"]);
});

test("a second signal exits without waiting for a stubborn command", async () => {
  const stubborn = call("Bash", { command: "trap '' TERM INT HUP; touch started; sleep 3" });
  await using app = new App({ script: [stubborn], env: { CHANTO_TIMING: "1" } });
  const running = app.start(["--yolo", "hi"]);
  void running.end();
  await eventually(
    () => app.exists("started"),
    () => running.stderr,
  );
  const again = setInterval(() => running.kill("SIGTERM"), 10);
  const { code, stderr } = await running.finished.finally(() => clearInterval(again));
  expect([code, stderr.includes("first request"), stderr.includes("closed")]).toEqual([143, true, false]);
});

test("CHANTO_TIMING names the phases", async () => {
  await using app = new App({ script: ["ok"], env: { CHANTO_TIMING: "1" } });
  expect((await app.print("hi")).stderr).toMatch(/ms {2}first request\n/);
});

test("--help, --version and a subcommand's help work with a broken config", async () => {
  await using app = new App({ config: "[" });
  expect((await app.run(["--help"])).stdout).toMatch(/Commands:[\s\S]*logs[\s\S]*-r, --resume \[id\]/);
  expect((await app.run(["--version"])).stdout).toMatch(/^\d+\.\d+\.\d+ \(Chanto\)\n$/);
  expect((await app.run(["logs", "--help"])).stdout).toStartWith("Usage: chanto logs");
  expect(await app.run(["--dump-config"])).toMatchObject({ code: 1, stderr: expect.stringContaining("config.toml:") });
});
