import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describePullRequest } from "../../src/features/terminal/pull-request.ts";
import type { Status } from "../../src/protocol/status.ts";
import { App, call, eventually, type LocalSession, stallAfter, writeFiles } from "../support/index.ts";

const shows = (session: LocalSession, wanted: Partial<Status>) =>
  eventually(
    async () => Bun.deepMatch(wanted, (await session.client.snapshot()).status),
    () => `${JSON.stringify(wanted)} after ${JSON.stringify(session.all("status").map(({ change }) => change))}`,
  );

describe("themes", () => {
  const open = async (app: App, launch = {}) => {
    const session = await app.open(launch);
    return { session, theme: (await session.client.send("terminalSettings")).theme };
  };
  const withTheme = (text: string) =>
    new App({ config: 'theme = "mine"', homeFiles: { ".chanto/themes/mine.toml": text } });

  test("a custom one sets only what it names, whatever its case and line ends", async () => {
    await using app = withTheme(
      '\ufeffbase = "Nord"\r\naccent = "#FA0"\r\n\r\nerror = "light-red"\r\ndim = "default"\r\n',
    );
    expect((await open(app)).theme).toEqual({ base: "nord", colors: { accent: "#ffaa00", error: 9, dim: null } });
    expect((await open(app, { safeMode: true })).theme).toEqual({ base: "auto" });
  });

  test.each([
    ['acent = "red"', "acent is not a theme key."],
    ['accent = "reddish"', 'accent = "reddish" is not a colour.'],
    ['base = "mine"', 'base = "mine" is not a built-in theme.'],
    ['background = "blue"', "background must be"],
    ["accent = ", "Invalid TOML"],
  ])("%p warns and falls back", async (text, warning) => {
    await using app = withTheme(text);
    const { session, theme } = await open(app);
    expect(theme).toEqual({ base: "auto" });
    expect(session.notices).toEqual([
      expect.stringMatching(`mine.toml(:1:\\d+)?: (?=${warning}).*\\. Using the default`),
    ]);
  });

  test("/theme and /vim reach the frontend, and a mistyped name changes nothing", async () => {
    await using app = new App();
    const session = await app.open();
    session.answers.push({ values: ["gruvbox"] });
    await session.submit("/theme");
    expect((await session.submit("/theme nrod")).problem?.fix).toBe("Did you mean nord?");
    await session.submit("/vim");
    expect(session.all("terminal-settings").at(-1)?.settings).toMatchObject({ theme: { base: "gruvbox" }, vim: true });
  });
});

test("a screen reader turns animations off, and Claude Code's keybindings come first unless compat is off", async () => {
  await using app = new App({ config: "animations = true\nscreen_reader = true" });
  const settings = async (launch = {}) => (await app.open(launch)).client.send("terminalSettings");
  const own = join(app.chantoHome, "keybindings.json");
  expect(await settings()).toMatchObject({
    animations: false,
    keybindingFiles: [join(app.home, ".claude/keybindings.json"), own],
  });
  expect((await settings({ overrides: { compat: { claude: false } } })).keybindingFiles).toEqual([own]);
  expect((await settings({ safeMode: true })).keybindingFiles).toEqual([]);
});

test("/copy copies the nth reply from last", async () => {
  await using app = new App({ script: ["First", "Second"] });
  const session = await app.open();
  expect((await session.submit("/copy")).problem?.message).toBe("There is no reply to copy yet.");
  for (const text of ["a", "b", "/copy", "/copy 2", "/copy 3", "/copy x"]) await session.submit(text);
  expect(session.all("clipboard").map(({ text }) => text)).toEqual(["Second", "First"]);
});

test("/keybindings creates the file and never replaces it", async () => {
  await using app = new App();
  const session = await app.open();
  const read = () => readFileSync(join(app.chantoHome, "keybindings.json"), "utf8");
  await session.submit("/keybindings");
  expect(JSON.parse(read()).bindings).toBeArray();
  writeFiles(app.chantoHome, { "keybindings.json": "mine" });
  await session.submit("/keybindings");
  expect(read()).toBe("mine");
});

test("/terminal-setup writes only on consent, once, and keeps what was there", async () => {
  const file = `${process.platform === "darwin" ? "Library/Application Support" : ".config"}/Code/User/keybindings.json`;
  const before = '// mine [keep]\n[\n  { "key": "f1", "command": "x" }\n]\n';
  await using app = new App({ env: { TERM_PROGRAM: "vscode" }, homeFiles: { [file]: before } });
  const session = await app.open();
  const read = () => readFileSync(join(app.home, file), "utf8");
  session.answers.push(false, true, true);
  await session.submit("/terminal-setup");
  expect(read()).toBe(before);
  await session.submit("/terminal-setup");
  await session.submit("/terminal-setup");
  expect(Bun.JSONC.parse(read())).toMatchObject([{ key: "shift+enter" }, { key: "f1" }]);
  expect(read()).toStartWith("// mine [keep]");
});

test("/terminal-setup takes an empty XDG_CONFIG_HOME for an unset one", async () => {
  await using app = new App({ env: { TERM_PROGRAM: "vscode", XDG_CONFIG_HOME: "" } });
  const session = await app.open({}, [false]);
  await session.submit("/terminal-setup");
  expect(session.all("interaction")[0].interaction.title).toMatch(/^Add this to ~\/.+\/Code\/User\//);
});

describe("the repository", () => {
  test("the branch follows a checkout, in a worktree too, and its pull request comes from gh", async () => {
    await using app = new App({ git: true });
    const answer = '{"number":12,"state":"OPEN","reviewDecision":"APPROVED","statusCheckRollup":[]}';
    writeFiles(app.bin, { gh: `#!/bin/sh\n[ "$(git branch --show-current)" = fix/cart ] && echo '${answer}'` });
    app.git("worktree", "add", "--quiet", "-b", "side", "../side");
    const session = await app.open({ cwd: app.path("../side") });
    await shows(session, { branch: "side", pullRequest: null });
    app.git("-C", "../side", "checkout", "--quiet", "-b", "fix/cart");
    await shows(session, { branch: "fix/cart", pullRequest: "PR #12 approved" });
  });

  test.each([
    [
      { reviewDecision: "APPROVED", statusCheckRollup: [{ status: "COMPLETED", conclusion: "FAILURE" }] },
      "PR #1 checks failing",
    ],
    [{ statusCheckRollup: [{ state: "ERROR" }] }, "PR #1 checks failing"],
    [{ statusCheckRollup: [{ status: "IN_PROGRESS", conclusion: "" }] }, "PR #1 checks running"],
    [{ reviewDecision: "CHANGES_REQUESTED" }, "PR #1 changes requested"],
    [{ state: "MERGED" }, "PR #1 merged"],
    [{ state: "CLOSED" }, null],
    [{ number: "x" }, null],
  ])("%j reads as %p", (fields, text) => {
    expect(describePullRequest(JSON.stringify({ number: 1, state: "OPEN", ...fields }))).toBe(text);
  });
});

describe("the status line", () => {
  const input = (app: App) => JSON.parse(readFileSync(join(app.home, "input"), "utf8"));
  const command = "cat > ~/part; mv ~/part ~/input; echo first; echo second";

  test("gets Chanto's fields, shows its first line, and follows changes", async () => {
    await using app = new App({ config: `status_line = "${command}"`, window: 50_000, script: ["ok"] });
    const session = await app.open();
    await shows(session, { statusLine: "first" });
    await session.submit("hi");
    await eventually(() => input(app).context_used > 0);
    expect(input(app)).toMatchObject({ cwd: app.project, model: "scripted", mode: "default", context_max: 50_000 });
  });

  test("from Claude Code's settings gets Claude Code's shapes", async () => {
    await using app = new App({
      homeFiles: { ".claude/settings.json": JSON.stringify({ statusLine: { type: "command", command } }) },
    });
    await shows(await app.open(), { statusLine: "first" });
    await eventually(() => input(app).model.display_name === "scripted");
    expect(input(app)).toMatchObject({ workspace: { current_dir: app.project }, cost: { total_cost_usd: 0 } });
  });

  test("never runs in safe mode, in print mode, or from an untrusted project", async () => {
    await using app = new App({ files: { ".chanto/config.toml": `status_line = "${command}"` }, otherwise: "ok" });
    await (await app.open({ attends: [] })).submit("hi");
    await (await app.open({ safeMode: true, overrides: { status_line: command }, attends: [] })).submit("hi");
    await app.print("hi", "--trust");
    expect(existsSync(join(app.home, "input"))).toBe(false);
  });

  test("that fails is reported", async () => {
    await using app = new App({ config: 'status_line = "echo no jq >&2; exit 3"' });
    expect((await (await app.open()).event("notice")).message).toBe("The status_line command ended with exit 3. no jq");
  });

  test("/statusline turns on the script that the model wrote, and nothing if it wrote none", async () => {
    await using app = new App({ script: ["No."] });
    const session = await app.open();
    expect((await session.submit("/statusline the time")).outcome).toBe("failed");
    app.server.script.push(
      call("Write", { file_path: join(app.chantoHome, "statusline.sh"), content: "echo noon" }),
      "Done.",
    );
    session.answers.push({ decision: "allow" });
    await session.submit("/statusline the time");
    await shows(session, { statusLine: "noon" });
    expect(readFileSync(join(app.chantoHome, "config.toml"), "utf8")).toContain("statusline.sh");
  });
});

describe("keeping awake", () => {
  function withInhibitor(options: ConstructorParameters<typeof App>[0], body = "touch ~/held; cat; rm ~/held") {
    const app = new App(options);
    writeFiles(app.bin, { "systemd-inhibit": `#!/bin/sh\n${body}`, caffeinate: `#!/bin/sh\n${body}` });
    return app;
  }
  const held = (app: App, wanted: boolean) => eventually(() => existsSync(join(app.home, "held")) === wanted);

  test("holds while working, and lets go while it waits for the user", async () => {
    const asked = Promise.withResolvers<ReturnType<typeof call>>();
    await using app = withInhibitor({ script: [() => asked.promise, stallAfter("x")] });
    const session = await app.open();
    void session.submit("go");
    await held(app, true);
    asked.resolve(call("Write", { file_path: "a", content: "" }));
    await held(app, false);
    await session.answer({ decision: "allow" });
    await held(app, true);
    await session.client.send("interrupt");
    await held(app, false);
  });

  test("always holds until Chanto ends, even by SIGKILL", async () => {
    await using app = withInhibitor({ config: 'keep_awake = "always"' });
    const running = app.start(["--plain"]);
    await held(app, true);
    running.kill("SIGKILL");
    await held(app, false);
  });

  test("does not claim to hold when the system refuses", async () => {
    await using app = withInhibitor({ config: 'keep_awake = "always"' }, "exit 1");
    await (await app.open()).event("status", ({ change }) => change.awake === false);
  });
});
