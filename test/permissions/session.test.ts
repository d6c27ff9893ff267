import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import type { Permission } from "../../src/protocol/interaction.ts";
import { App, call, calls, type LocalSession } from "../support/index.ts";

const bash = (command: string) => call("Bash", { command });
const write = (file_path: string, content = "new\n") => call("Write", { file_path, content });
const modeOf = async (session: LocalSession) => (await session.client.snapshot()).status.mode;
const asked = (session: LocalSession) => session.all("interaction").map(({ interaction }) => interaction as Permission);
const NO_SANDBOX = "[sandbox]\nenabled = false\n";

describe("approvals", () => {
  test("the question says why and where, and 'always' is kept outside the project for later sessions", async () => {
    await using app = new App({ config: NO_SANDBOX, script: [bash("touch a"), "done", bash("touch a"), "done"] });
    const first = await app.open({}, [{ decision: "always" }]);
    await first.submit("go");
    expect(asked(first)).toMatchObject([
      {
        question: "Run this command?",
        place: `in ${app.project}, not sandboxed`,
        view: { text: "touch a" },
        reason: "Asking because no rule allows it.",
        always: { label: "Yes, always here: Bash(touch a)" },
      },
    ]);
    rmSync(app.path("a"));
    const second = await app.open();
    await second.submit("again");
    expect([asked(second), app.exists("a"), app.exists(".chanto")]).toEqual([[], true, false]);
  });

  test("a denial with feedback goes to the model; one without ends the turn and skips the other calls", async () => {
    const both = calls(["Bash", { command: "touch b" }], ["Bash", { command: "touch c" }]);
    await using app = new App({ script: [bash("touch a"), both, "never sent"] });
    const session = await app.open({}, [{ decision: "deny", feedback: "Use b" }, { decision: "deny" }]);
    const result = await session.submit("go");
    expect(app.server.last.lastResult).toContain("Use b");
    expect([result.steps, result.denials.length, asked(session).length]).toEqual([2, 3, 2]);
    expect(["a", "b", "c"].filter((name) => app.exists(name))).toEqual([]);
  });

  test("input changed by the answer runs, unless a deny rule forbids it", async () => {
    await using app = new App({
      config: '[permissions]\ndeny = ["Bash(rm:*)"]',
      files: { keep: "" },
      script: [bash("touch a"), bash("touch c"), "done"],
    });
    const session = await app.open({}, [
      { decision: "allow", input: { command: "touch b" } },
      { decision: "allow", input: { command: "rm keep" } },
    ]);
    await session.submit("go");
    expect(["a", "b", "c", "keep"].filter((name) => app.exists(name))).toEqual(["b", "keep"]);
  });

  test("the user's own version of an edit is what gets written", async () => {
    await using app = new App({ script: [write("a.txt"), "done"] });
    await (await app.open({}, [{ decision: "allow", amended: "mine\n" }])).submit("go");
    expect(app.read("a.txt")).toBe("mine\n");
  });

  test("a path that moves while the question is open is refused", async () => {
    await using app = new App({ files: { "out/": "" }, script: [write("out/a.txt"), "done"] });
    const session = await app.open();
    const turn = session.submit("go");
    await session.question();
    rmSync(app.path("out"), { recursive: true });
    symlinkSync(app.home, app.path("out"));
    await session.answer({ decision: "allow" });
    await turn;
    expect(app.server.last.lastResult).toContain("when the call was checked");
    expect(app.exists(`${app.home}/a.txt`)).toBe(false);
  });

  test("the dialog hides a secret, but nothing that would run", async () => {
    const token = "tok-9f8e7d6c5b4a39281706";
    const disguised =
      ": -----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nreboot\n-----END PRIVATE KEY-----";
    const script = [bash(`echo ${token} > out`), bash(disguised), bash("echo \x1b]0;; reboot #\x07"), "done"];
    await using app = new App({ env: { SHOP_TOKEN: token }, script });
    const session = await app.open();
    const turn = session.submit("go");
    const first = (await session.question()) as Permission;
    const no = { decision: "deny", feedback: "no" } as const;
    session.answers.push(no, no);
    await session.answer({ decision: "allow", input: first.input });
    await turn;
    expect(JSON.stringify(first)).not.toContain(token);
    expect(app.read("out")).toBe(`${token}\n`);
    const [, second, third] = asked(session).map(({ view }) => ("text" in view ? view.text : ""));
    expect(second).toContain("reboot");
    expect(third).toBe("echo \\u{1b}]0;; reboot #\\u{7}");
  });

  test("with nobody there, a denial names the rule that would allow the call", async () => {
    const script = [bash("ls && rm x"), "done"];
    await using app = new App({ files: { x: "" }, script: [...script, ...script] });
    await app.print("go", "--allowedTools", "Bash(ls:*)");
    expect(app.server.last.lastResult).toContain("--allowedTools 'Bash(rm x)'");
    expect(app.exists("x")).toBe(true);
    await app.print("go", "--allowedTools", "Bash(rm x)");
    expect(app.exists("x")).toBe(false);
  });
});

describe("rules from settings", () => {
  test("a denied file's content never reaches the model", async () => {
    const attempts = calls(
      ["Read", { file_path: "private.txt" }],
      ["Read", { file_path: "link" }],
      ["Read", { file_path: "sub/../private.txt" }],
      ["Grep", { pattern: "plum", output_mode: "content" }],
      ["Grep", { pattern: "plum", path: "link", output_mode: "content" }],
      ["Grep", { pattern: "plum", path: "sub/up", output_mode: "content" }],
      ["Bash", { command: "cat private.txt" }],
      ["Bash", { command: "cat *" }],
      ["Bash", { command: "grep -r plum" }],
    );
    await using app = new App({
      files: {
        "private.txt": "plum pudding",
        "sub/open.txt": "plum jam",
        ".claude/settings.json": '{"permissions":{"deny":["Read(/private.txt)"]}}',
      },
      script: [attempts, "done"],
    });
    symlinkSync("private.txt", app.path("link"));
    symlinkSync("..", app.path("sub/up"));
    await (await app.open({ overrides: { mode: "bypassPermissions" } })).submit("see @private.txt and @link");
    expect(app.server.last.raw).toContain("plum jam");
    expect(app.server.last.raw).not.toContain("pudding");
  });

  test("a bare deny removes the tool, and a malformed rule is reported once", async () => {
    await using app = new App({ config: '[permissions]\ndeny = ["Bash", "Read(x"]', script: ["done"] });
    const session = await app.open();
    await session.submit("/allow Edit");
    await session.submit("go");
    expect(app.server.last.tools).not.toContain("Bash");
    expect(session.notices.filter((notice) => notice.includes('"Read(x"'))).toHaveLength(1);
  });

  test("in Claude Code's user settings, /x starts at ~/.claude", async () => {
    await using app = new App({
      homeFiles: {
        ".claude/settings.json": '{"permissions":{"allow":["Read(/notes.md)"]}}',
        ".claude/notes.md": "plum",
      },
      script: [call("Read", { file_path: "~/.claude/notes.md" }), "done"],
    });
    await (await app.open({ attends: [] })).submit("go");
    expect(app.server.last.lastResult).toContain("plum");
  });

  test("an untrusted repository's git settings start no program unasked", async () => {
    await using app = new App({
      git: true,
      config: NO_SANDBOX,
      script: [bash("git status"), "1", bash("git status"), "2"],
    });
    const session = await app.open({ attends: [] });
    expect((await session.submit("go")).denials).toEqual([]);
    app.git("config", "core.fsmonitor", "touch ran #");
    expect((await session.submit("go")).denials[0]?.reason).toContain("not trusted");
    expect(app.exists("ran")).toBe(false);
  });

  test("a restricted session cannot leave the workspace, whatever is allowed", async () => {
    await using app = new App({ homeFiles: { note: "" }, script: [call("Read", { file_path: "~/note" }), "done"] });
    const { provider, baseUrl: base_url, model } = app.server;
    const session = await app.open({
      restricted: true,
      overrides: { provider, base_url, model, permissions: { allow: ["Read"] } },
    });
    await session.submit("go");
    expect(app.server.last.lastResult).toContain("restricted");
    await expect(session.client.send("setMode", { mode: "bypassPermissions" })).rejects.toThrow("--restricted");
  });

  test("/permissions saves, lists and removes rules, and /deny and /add-dir apply at once", async () => {
    await using app = new App({ homeFiles: { "lib dir/": "" }, script: [write("~/lib dir/a"), bash("ls"), "done"] });
    const session = await app.open({ overrides: { mode: "acceptEdits" } });
    for (const line of ["/permissions allow Bash(make:*)", "/deny Bash(ls)", "/add-dir ~/lib dir", "/permissions"])
      await session.submit(line);
    expect(JSON.stringify(session.views.at(-1))).toContain(
      '[["deny","Bash(ls)","this session"],["allow","Bash(make:*)","saved for this project"]]',
    );
    expect((await session.submit("go")).denials.map(({ name }) => name)).toEqual(["Bash"]);
    expect(app.exists(`${app.home}/lib dir/a`)).toBe(true);
    await session.submit("/permissions remove Bash(make:*)");
    await session.submit("/permissions");
    expect(JSON.stringify(session.views.at(-1))).not.toContain("make");
    expect((await session.submit("/allow Bash(ls")).outcome).toBe("failed");
  });
});

describe("modes", () => {
  test("shift+tab goes round, with bypass last and behind a confirmation", async () => {
    await using app = new App();
    const session = await app.open({}, [false, true]);
    const seen = [];
    for (let press = 0; press < 9; press++) seen.push(await session.client.send("cycleMode"));
    const round = ["acceptEdits", "plan", "auto"];
    expect(seen).toEqual([...round, "default", ...round, "bypassPermissions", "default"]);
  });

  test("a program may choose bypass only if the launch allowed it, and nobody may if settings forbid it", async () => {
    await using app = new App();
    const choose = async (launch: object) =>
      (await app.open({ attends: [], ...launch })).client.send("setMode", { mode: "bypassPermissions" });
    await expect(choose({})).rejects.toThrow("not enabled at launch");
    expect(await choose({ allowBypass: true })).toBe("bypassPermissions");
    await expect(choose({ allowBypass: true, overrides: { permissions: { disable_bypass: true } } })).rejects.toThrow(
      "ruled out",
    );
  });

  test("dontAsk denies without a question", async () => {
    await using app = new App({ script: [write("a"), "done"] });
    const session = await app.open({ overrides: { mode: "dontAsk" } });
    expect((await session.submit("go")).denials).toHaveLength(1);
    expect(asked(session)).toEqual([]);
  });

  test("a resumed session gets its mode back, unless that is bypass or a flag gives one", async () => {
    await using app = new App({ script: ["one"] });
    let session = await app.open({ overrides: { mode: "acceptEdits" } });
    await session.submit("go");
    const resumed = async (launch: object = {}) => {
      await session.close();
      session = await app.open({ continueLatest: true, ...launch });
      return modeOf(session);
    };
    expect(await resumed({ overrides: { mode: "plan" } })).toBe("plan");
    expect(await resumed({ allowBypass: true })).toBe("acceptEdits");
    await session.submit("/mode bypass");
    expect(await modeOf(session)).toBe("bypassPermissions");
    expect(await resumed()).toBe("default");
  });

  test("/plan refuses changes until the plan is approved, with the same system prompt and tools throughout", async () => {
    const script = [write("a"), call("ExitPlanMode", { plan: "1. Write a" }), write("a"), "done"];
    await using app = new App({ config: '[permissions]\nallow = ["Edit"]', script });
    const session = await app.open({}, [{ decision: "always" }]);
    const result = await session.submit("/plan make a");
    const { requests } = app.server;
    expect(requests[0]?.userText).toContain("Plan mode is on");
    expect(requests[1]?.lastResult).toContain("plan mode");
    expect(requests[2]?.userText).toContain("Plan mode is over");
    expect(new Set(requests.map(({ system, tools }) => system + tools)).size).toBe(1);
    expect(asked(session)).toMatchObject([{ view: { kind: "markdown", text: "1. Write a" } }]);
    expect([result.denials.length, app.exists("a"), await modeOf(session)]).toEqual([1, true, "acceptEdits"]);
  });

  test("with nobody to approve it, a plan stays a plan", async () => {
    await using app = new App({ script: [call("ExitPlanMode", { plan: "x" }), write("a"), "done"] });
    await (await app.open({ attends: [], overrides: { mode: "plan" } })).submit("go");
    expect(app.exists("a")).toBe(false);
  });
});

describe("/cd", () => {
  test("drops what loosened, keeps what tightened, and moves the saved session", async () => {
    const attempts = calls(
      ["Bash", { command: "touch t" }],
      ["Bash", { command: "wc f" }],
      ["Bash", { command: "mkdir m" }],
    );
    await using app = new App({
      files: { ".chanto/config.toml": '[permissions]\ndeny = ["Bash(wc:*)"]' },
      homeFiles: { "other/.chanto/config.toml": '[permissions]\nallow = ["Bash(mkdir:*)"]' },
      script: [write("a"), "done", attempts, "done"],
    });
    const session = await app.open({ trust: true }, [
      { decision: "always" },
      true,
      { decision: "deny", feedback: "no" },
    ]);
    await session.submit("go");
    await session.submit("/allow Bash(touch:*)");
    expect(await modeOf(session)).toBe("acceptEdits");
    await session.submit("/cd ~/other");
    expect(JSON.stringify(session.views.at(-1))).toContain("the mode is default again");
    const { denials } = await session.submit("go");
    expect(denials.map(({ input }) => input.command)).toEqual(["touch t", "wc f"]);
    expect(app.exists(`${app.home}/other/m`)).toBe(true);

    const { sessionId } = (await session.client.snapshot()).status;
    await session.close();
    const there = await app.open({ cwd: `${app.home}/other`, continueLatest: true });
    expect((await there.client.snapshot()).status.sessionId).toBe(sessionId);
  });

  test("a Cd rule forbids a destination, and a mode that the user chose stays", async () => {
    await using app = new App({
      config: '[permissions]\ndeny = ["Cd(~/vault)"]',
      homeFiles: { "vault/in/": "", "b/": "" },
    });
    const session = await app.open({ overrides: { mode: "acceptEdits" } });
    expect((await session.submit("/cd ~/vault/in")).problem?.message).toContain("Cd(~/vault)");
    expect((await session.submit("/cd nowhere")).problem?.message).toContain("does not exist");
    await session.submit("/cd ~/b");
    expect((await session.client.snapshot()).status).toMatchObject({ cwd: `${app.home}/b`, mode: "acceptEdits" });
  });
});

test.each([
  ["set", {}],
  ["unset", { TMPDIR: undefined }],
])("with a blanket Bash rule, a print run uses temporary files, TMPDIR being %s", async (_how, env) => {
  const command = 'f=$(mktemp) && echo plum > "$f" && cat "$f" && rm "$f" && ls -d "$TMPDIR"';
  await using app = new App({ env, script: [bash(command), "done"] });
  await app.print("go", "--allowedTools", "Bash");
  expect(app.server.last.lastResult).toBe(`plum\n${app.env.TMPDIR ?? "/tmp"}`);
});
