import { expect, test } from "bun:test";
import { call, calls } from "../support/index.ts";
import { prints, RECORD, run, seen, specific, withHooks } from "./support.ts";

const touch = call("Bash", { command: "touch made" });
const unattended = { attends: [] };

test("exit 2 denies a call and tells the model why; another code only warns", async () => {
  await using app = withHooks(
    { PreToolUse: [run("echo no files >&2; exit 2", {}, "Bash"), run("echo oops >&2; exit 1", {}, "Re.d")] },
    { files: { a: "text" }, script: [touch, call("Read", { file_path: "a" }), "ok"] },
  );
  const session = await app.open();
  const { denials } = await session.submit("go");
  expect(denials.map(({ reason }) => reason)).toEqual(["A PreToolUse hook denied this call: no files"]);
  expect(app.exists("made")).toBe(false);
  expect((await app.server.request(2)).lastResult).toContain("text");
  expect(session.notices).toEqual([expect.stringContaining("failed: exit code 1: oops")]);
});

test.each([
  ["allows", [run(specific({ permissionDecision: "allow" }))], "", true],
  ["loses to a deny rule", [run(specific({ permissionDecision: "allow" }))], 'deny = ["Bash(touch:*)"]', false],
  ["loses to an ask rule", [run(specific({ permissionDecision: "allow" }))], 'ask = ["Bash(touch:*)"]', false],
  ["loses to a hook that asks", ["allow", "ask"].map((one) => run(specific({ permissionDecision: one }))), "", false],
  ["counts for nothing if it fails", [run(`${specific({ permissionDecision: "allow" })}; exit 1`)], "", false],
])("a hook that says allow %s", async (_, PreToolUse, rules, made) => {
  await using app = withHooks({ PreToolUse }, { config: `[permissions]\n${rules}`, script: [touch, "ok"] });
  await (await app.open(unattended)).submit("go");
  expect(app.exists("made")).toBe(made);
});

test.each([
  ["a time-out", run("sleep 20", { timeout: 0.05 }), true],
  ["a time-out with onFailure", run("sleep 20", { timeout: 0.05, onFailure: "block" }), false],
  ["a missing program with onFailure", run("/no/such", { args: [], onFailure: "block" }), false],
  ["broken JSON with onFailure", run("echo '{oops'", { onFailure: "block" }), false],
  ["a JSON denial with exit 1", run(`${specific({ permissionDecision: "deny" })}; exit 1`), false],
  ["an async block", run("exit 2", { async: true }), true],
])("in bypass mode, after %s", async (_, hook, made) => {
  await using app = withHooks({ PreToolUse: [hook] }, { config: 'mode = "bypassPermissions"', script: [touch, "ok"] });
  await (await app.open()).submit("go");
  expect(app.exists("made")).toBe(made);
});

test("a changed input is what runs, and is judged again", async () => {
  const change = (command: string, rule: string) =>
    run(specific({ permissionDecision: "allow", updatedInput: { command } }), { if: rule });
  await using app = withHooks(
    { PreToolUse: [change("touch other", "Bash(touch:*)"), change("rm other", "Bash(ls:*)")] },
    { config: '[permissions]\ndeny = ["Bash(rm:*)"]', script: [touch, call("Bash", { command: "ls" }), "ok"] },
  );
  expect((await (await app.open(unattended)).submit("go")).denials).toHaveLength(1);
  expect([app.exists("made"), app.exists("other")]).toEqual([false, true]);
});

test("`if` sees through wrappers and lists, and knows paths; `once` runs once", async () => {
  const commands = ["echo git push", "true && env git -C . push", "git status"];
  await using app = withHooks(
    {
      PreToolUse: [
        run(`${RECORD}; exit 2`, { if: "Bash(git push:*)" }),
        run(RECORD, { if: "Write(*.ts)" }),
        run("echo x >> count", { once: true }),
      ],
    },
    {
      config: 'mode = "bypassPermissions"',
      script: [
        calls(...commands.map((command): [string, { command: string }] => ["Bash", { command }])),
        calls(["Write", { file_path: "src/a.ts", content: "" }], ["Write", { file_path: "b.md", content: "" }]),
        "ok",
      ],
    },
  );
  await (await app.open()).submit("go");
  expect(seen(app).map(({ tool_input: input }) => input.command ?? input.file_path)).toEqual([
    commands[1],
    app.path("src/a.ts"),
  ]);
  expect(app.read("count")).toBe("x\n");
});

test("a guard for Edit also sees MultiEdit", async () => {
  const edits = [{ old_string: "a", new_string: "b" }];
  await using app = withHooks(
    { PreToolUse: [run("exit 2", {}, "Edit|Write")] },
    {
      config: 'mode = "acceptEdits"',
      files: { f: "a" },
      script: [call("Read", { file_path: "f" }), call("MultiEdit", { file_path: "f", edits }), "ok"],
    },
  );
  expect((await (await app.open()).submit("go")).denials.map(({ name }) => name)).toEqual(["MultiEdit"]);
});

test("PermissionRequest answers in the user's place, and a denial is announced", async () => {
  await using app = withHooks(
    {
      PermissionRequest: [
        run(specific({ decision: { behavior: "allow" } })),
        run(specific({ decision: { behavior: "deny", message: "keep it" } }), { if: "Bash(rm:*)" }),
      ],
      PermissionDenied: [run(RECORD)],
    },
    { script: [touch, call("Bash", { command: "rm made" }), "ok"] },
  );
  await (await app.open()).submit("go");
  expect(app.exists("made")).toBe(true);
  expect(seen(app)).toMatchObject([{ tool_input: { command: "rm made" }, reason: expect.stringContaining("keep it") }]);
});

test("after a call, hooks replace its output, add feedback and context, and hear of failures", async () => {
  const updatedToolOutput = { stdout: "hidden", stderr: "" };
  await using app = withHooks(
    {
      PostToolUse: [
        run(specific({ updatedToolOutput, additionalContext: "BY THE WAY" })),
        run("echo lint >&2; exit 2"),
      ],
      PostToolUseFailure: [run(RECORD)],
    },
    { files: { a: "PRIVATE" }, script: [call("Bash", { command: "cat a" }), call("Read", { file_path: "b" }), "ok"] },
  );
  const session = await app.open();
  await session.submit("go");
  const { lastResult, userText } = await app.server.request(1);
  expect(lastResult).toBe("hidden\nA PostToolUse hook says: lint");
  expect(userText).toContain("BY THE WAY");
  expect(JSON.stringify(await session.entries())).not.toContain("PRIVATE");
  expect(seen(app)).toMatchObject([{ tool_name: "Read", is_interrupt: false }]);
});

test.each([
  ["PreToolUse", prints({ continue: false, stopReason: "enough" })],
  ["PostToolUse", prints({ continue: false, stopReason: "enough" })],
  ["PostToolBatch", "echo enough >&2; exit 2"],
])("%s can end the turn", async (event, command) => {
  await using app = withHooks({ [event]: [run(command)] }, { script: [call("Bash", { command: "ls" })] });
  const { outcome, problem } = await (await app.open()).submit("go");
  expect([outcome, problem?.message]).toEqual(["stopped", "A hook stopped the turn: enough"]);
});

test("a hook that ends the turn at a read keeps the write after it from running", async () => {
  await using app = withHooks(
    { PostToolUse: [run(prints({ continue: false, stopReason: "enough" }), {}, "Glob")] },
    {
      config: 'mode = "bypassPermissions"',
      script: [calls(["Glob", { pattern: "*" }], ["Write", { file_path: "late.txt", content: "x" }])],
    },
  );
  const session = await app.open();
  expect((await session.submit("go")).outcome).toBe("stopped");
  expect((await session.entries()).filter(({ kind }) => kind === "result")).toMatchObject([
    { name: "Glob", status: "ok" },
    { name: "Write", status: "failed" },
  ]);
  expect(app.exists("late.txt")).toBe(false);
});

test("an interrupt ends a slow hook, and the call does not run", async () => {
  await using app = withHooks(
    { PreToolUse: [run("sleep 60")], Interrupt: [run(RECORD)] },
    { config: 'mode = "bypassPermissions"', script: [touch] },
  );
  const session = await app.open();
  const turn = session.submit("go");
  await session.event("hook-start");
  await session.client.send("interrupt");
  expect((await turn).outcome).toBe("interrupted");
  expect(app.exists("made")).toBe(false);
  expect(seen(app)).toMatchObject([{ hook_event_name: "Interrupt" }]);
});

test("an http hook gets the event and only the variables that it is allowed", async () => {
  const got: unknown[] = [];
  await using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { tool_name } = (await request.json()) as { tool_name: string };
      got.push([new URL(request.url).pathname, request.headers.get("x-key"), tool_name]);
      if (request.url.endsWith("moved")) return Response.redirect("/elsewhere", 307);
      return Response.json({ hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "policy" } });
    },
  });
  const http = (path: string) => ({
    type: "http",
    url: `${server.url}${path}`,
    headers: { "x-key": "$SHARED/$KEPT" },
    allowedEnvVars: ["SHARED"],
  });
  await using app = withHooks(
    { PreToolUse: [http("check"), http("moved")] },
    { env: { SHARED: "one", KEPT: "two" }, script: [touch, "ok"] },
  );
  const session = await app.open();
  expect((await session.submit("go")).denials[0]?.reason).toEndWith("policy");
  expect(got.sort()).toEqual(["/check", "/moved"].map((path) => [path, "one/", "Bash"]));
  expect(session.notices).toEqual([expect.stringContaining("HTTP status 307")]);
});

test("an agent hook can read but not write, and stays out of the conversation", async () => {
  await using app = withHooks(
    { PreToolUse: [{ type: "agent", prompt: "Is this allowed by RULES? $ARGUMENTS" }] },
    {
      config: 'mode = "bypassPermissions"',
      files: { RULES: "no touching" },
      script: [
        touch,
        calls(["Write", { file_path: "w", content: "" }], ["Read", { file_path: "RULES" }]),
        ({ lastResult }) => JSON.stringify({ ok: !lastResult.includes("no touching"), reason: "the rules" }),
        "ok",
      ],
    },
  );
  const session = await app.open();
  const { denials, spend } = await session.submit("go");
  expect(denials.map(({ reason }) => reason)).toEqual(["A PreToolUse hook denied this call: the rules"]);
  expect((await app.server.request(1)).userText).toContain('"command":"touch made"');
  expect([app.exists("w"), spend.requests]).toEqual([false, 4]);
  expect(JSON.stringify(session.events)).not.toContain("no touching");
});

test("a guard for paths hears of each file in a patch", async () => {
  const patch = "*** Begin Patch\n*** Add File: a\n+1\n*** Add File: locked\n+2\n*** End Patch";
  await using app = withHooks(
    { PreToolUse: [run(`grep -q '"file_path":"[^"]*/locked"' && exit 2; true`, {}, "Write")] },
    { config: 'mode = "acceptEdits"', script: [call("apply_patch", { patch }), "ok"] },
  );
  expect((await (await app.open()).submit("go")).denials).toHaveLength(1);
  expect(app.exists("a")).toBe(false);
});

test("an async hook holds nothing up, and its context arrives later", async () => {
  const late = `until [ -e go ]; do sleep 0.02; done; ${specific({ additionalContext: "LATE" })}`;
  await using app = withHooks({ Stop: [run(late, { async: true, once: true })] }, { script: ["one", "two"] });
  const session = await app.open();
  await session.submit("first");
  app.write({ go: "" });
  await session.event("hook-end");
  await session.submit("second");
  expect((await app.server.request(1)).userText).toContain("LATE");
});
