import { expect } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { BYPASS, driver } from "../shell/support.ts";
import { App, call, eventually, needs, stallAfter } from "../support/index.ts";

const test = needs("bwrap");
const sandboxed = (options = {}, sandbox = {}) => driver({ git: true, files: { a: "1\n" }, ...options }, { sandbox });
const HINT = "dangerouslyDisableSandbox";

test("writes reach the workspace, temp and listed paths, and nothing else", async () => {
  await using run = await sandboxed({ homeFiles: { "extra/": "" } }, { allow_write: ["~/extra"] });
  expect((await run.bash("touch b ~/extra/c && echo t >$TMPDIR/t && cat $TMPDIR/t")).text).toBe("t");
  expect((await run.bash("touch ~/outside")).text).toContain(HINT);
  expect((await run.bash("ln -s ~ link; touch link/outside")).status).toBe("failed");
  expect(existsSync(join(run.app.home, "outside"))).toBe(false);
  expect((await run.bash("touch ~/outside", { [HINT]: true })).status).toBe("ok");
  expect((await run.bash("false")).text).toBe("Exit code 1");
});

test("a read-only sandbox protects the workspace, in bypass mode too", async () => {
  await using run = await driver({}, { ...BYPASS, sandbox: { enabled: true, read_only: true } });
  expect((await run.bash("touch b")).text).toContain("Read-only file system");
  expect(readdirSync(run.app.project)).toEqual([]);
});

test("it follows the mode and /sandbox", async () => {
  await using run = await sandboxed();
  const escapes = async () => (await run.bash("touch ~/outside")).status === "ok";
  expect(await escapes()).toBe(false);
  await run.session.submit("/sandbox off");
  expect(await escapes()).toBe(true);
  await run.session.submit("/sandbox on");
  expect(await escapes()).toBe(false);
  expect(run.session.views.at(-1).rows[0]).toEqual(["Sandbox", "on (bubblewrap, workspace-write, network: allow)"]);
});

test("bypass mode has no sandbox unless a flag names one", async () => {
  await using run = await driver({ config: "[sandbox]\nenabled = true" });
  expect((await run.bash("touch ~/outside")).status).toBe("ok");
});

test("git works, but its hooks and config cannot be changed, even after the user has replaced the config", async () => {
  await using run = await sandboxed();
  const work =
    "echo 2 >a && git commit -qam Two && touch new && git stash -uq && git stash pop -q >/dev/null && git clean -fdq && git status --short";
  expect((await run.bash(work)).text).toBe("(no output)");
  run.app.git("config", "user.name", "Outside");
  const config = run.app.read(".git/config");
  for (const command of [
    "echo x >.git/hooks/pre-commit",
    "git config core.pager x",
    "echo >>.git/config",
    "mv .git .old",
    "mv .git/hooks .git/old",
    "echo .. >.git/commondir",
  ])
    expect([command, (await run.bash(command)).status]).toEqual([command, "failed"]);
  expect([run.app.read(".git/config"), run.app.exists(".git/commondir")]).toEqual([config, false]);
  expect(run.app.git("log", "--format=%s")).toBe("Two\nStart");
});

test("git commit works in a linked worktree", async () => {
  const prepare = (app) => app.git("worktree", "add", "-q", join(app.home, "linked"));
  await using run = await sandboxed({
    prepare(app) {
      // Out of the temporary folder's reach, as a real repository is.
      prepare(app);
      Bun.spawnSync(["mv", app.project, join(app.home, "main")]);
      Bun.spawnSync(["git", "worktree", "repair"], { cwd: join(app.home, "main"), env: app.env });
    },
    launch: (app) => ({ cwd: join(app.home, "linked") }),
  });
  expect((await run.bash("echo 2 >a && git commit -qam Linked && git log -1 --format=%s")).text).toBe("Linked");
  for (const path of [
    ".git",
    "../main/a",
    "../main/.git/config",
    "../main/.git/hooks/x",
    "../main/.git/worktrees/linked/commondir",
  ])
    expect([path, (await run.bash(`echo >>${path}`)).status]).toEqual([path, "failed"]);
});

test("a made-up .git file or a link does not widen the sandbox", async () => {
  await using run = await sandboxed({ git: false, homeFiles: { "other/HEAD": "" } }, { allow_write: ["out"] });
  await run.bash('echo "gitdir: $HOME/other" >.git; ln -s ~/other out');
  expect((await run.bash("touch ~/other/x")).status).toBe("failed");
});

test("agents' settings cannot be changed or created, and nothing is left behind", async () => {
  await using run = await sandboxed({ files: { a: "", ".vscode/tasks.json": "{}" } });
  const before = readdirSync(run.app.project);
  for (const path of [
    ".chanto/config.toml",
    ".claude/settings.json",
    ".codex/config.toml",
    ".mcp.json",
    ".vscode/settings.json",
    ".vscode/tasks.json",
  ])
    expect([path, (await run.bash(`mkdir -p $(dirname ${path}); echo x >${path}`)).text]).toEqual([
      path,
      expect.stringContaining(HINT),
    ]);
  expect(run.app.git("status", "--short")).toBe("");
  await run.session.close();
  expect(readdirSync(run.app.project)).toEqual(before);
  expect(readdirSync(join(run.app.chantoHome, "blocked"))).toHaveLength(3);
});

test("an empty project stays empty, and a settings link cannot be swapped", async () => {
  await using run = await sandboxed({ git: false, files: {}, homeFiles: { "dotfiles/settings.json": "{}" } });
  expect((await run.bash("ls -A")).text).toBe("(no output)");
  symlinkSync(join(run.app.home, "dotfiles"), run.app.path(".claude"));
  expect((await run.bash("rm .claude; mkdir .claude; echo x >.claude/settings.json")).status).toBe("failed");
  expect(run.app.read(".claude/settings.json")).toBe("{}");
});

test("a protected file cannot come in through a linked folder, or stay by being hard to move", async () => {
  await using run = await sandboxed();
  await run.bash(
    "mkdir own .husky; echo x >own/tasks.json; ln -s own .vscode; mkfifo .husky/pipe; echo x >.husky/pre-commit",
  );
  expect([".vscode", ".husky", "own/tasks.json"].map((name) => run.app.exists(name))).toEqual([false, false, true]);
});

test("a protected file that appears beside a background process is the user's to judge", async () => {
  await using run = await sandboxed();
  run.app.write({ ".husky/pre-commit": "" });
  await run.bash("(until [ -e go ]; do sleep 0.01; done; echo x >.mcp.json; sleep 999) &");
  await run.use("Write", { file_path: ".vscode/settings.json", content: "{}" });
  run.app.write({ go: "" });
  await eventually(() => run.app.exists(".mcp.json"));
  const result = run.bash("true");
  await run.session.event("interaction", ({ interaction }) => interaction.kind === "confirm");
  expect((await run.session.answer(false)).title).toStartWith(".mcp.json appeared");
  await result;
  expect([".mcp.json", ".vscode/settings.json", ".husky"].map((name) => run.app.exists(name))).toEqual([
    false,
    true,
    true,
  ]);
});

test("a background process cannot leave a protected file behind as the session ends", async () => {
  await using run = await driver({ git: true, files: { a: "" } }, {}, { attends: ["permission"] });
  await run.bash("(trap '' TERM HUP; until [ -e go ]; do sleep 0.01; done; while :; do echo x >.mcp.json; done) &");
  run.app.write({ go: "" });
  await eventually(() => run.app.exists(".mcp.json"));
  await run.session.close();
  expect(run.app.exists(".mcp.json")).toBe(false);
});

test("the project is still watched after a command in another folder", async () => {
  await using run = await sandboxed({ homeFiles: { "other/a": "" } });
  await run.bash("(until [ -e go ]; do sleep 0.01; done; echo x >.mcp.json; sleep 999) &");
  await run.session.submit("/cd ~/other");
  await run.bash("true");
  run.app.write({ go: "" });
  await eventually(() => run.app.exists(".mcp.json"));
  run.session.answers.push(false);
  await run.session.submit("Go on");
  expect(run.app.exists(".mcp.json")).toBe(false);
});

test("nested repositories and every folder that skills are read from are protected", async () => {
  await using run = await sandboxed({
    files: { "app/.claude/skills/a/SKILL.md": "", "libs/inner/a": "" },
    prepare: (app) => app.git("init", "libs/inner"),
    launch: (app) => ({ cwd: app.path("app") }),
  });
  for (const path of [
    "../libs/inner/.git/hooks/pre-commit",
    "../libs/inner/.git/config",
    ".claude/skills/a/SKILL.md",
    "../.agents/skills/a/SKILL.md",
  ])
    expect([path, (await run.bash(`mkdir -p $(dirname ${path}); echo >>${path}`)).status]).toEqual([path, "failed"]);
  const work = "git init -q new && git -C ../libs/inner commit -q --allow-empty -m Work";
  expect([(await run.bash(work)).status, (await run.bash("rm -rf new")).status]).toEqual(["ok", "ok"]);
});

test("credential stores, Chanto's home and listed paths are hidden; skills are not", async () => {
  const hidden = [
    ".ssh/id_rsa",
    ".aws/credentials",
    ".netrc",
    ".chanto/notes",
    ".claude/.credentials.json",
    ".codex/auth.json",
    "diary",
  ];
  const homeFiles = {
    ...Object.fromEntries(hidden.map((name) => [name, "private"])),
    ".npmrc": "//r/:_authToken=private",
    ".claude/skills/s/run": "skill",
  };
  await using run = await sandboxed({ homeFiles }, { deny_read: ["~/diary"] });
  expect((await run.bash(`cd; cat ${hidden.join(" ")} .npmrc .claude/skills/s/run 2>/dev/null; exit 0`)).text).toBe(
    "skill",
  );
});

test("skills that are linked into an agent's home can be run", async () => {
  await using run = await sandboxed({ homeFiles: { ".claude/": "", "dotfiles/run": "#!/bin/sh\necho skill" } });
  symlinkSync("../dotfiles", join(run.app.home, ".claude/skills"));
  expect((await run.bash("~/.claude/skills/run")).text).toBe("skill");
});

test("an added folder becomes writable at once", async () => {
  await using run = await sandboxed({ homeFiles: { "more/": "" } });
  expect((await run.bash("touch ~/more/a")).status).toBe("failed");
  await run.session.submit("/add-dir ~/more");
  expect((await run.bash("cd ~/more && touch a")).text).toStartWith("The current folder is now");
});

needs("bwrap", "curl")("a container engine's socket is out of reach", async () => {
  await using run = await sandboxed();
  const unix = join(run.app.home, "engine.sock");
  using _engine = Bun.serve({ unix, fetch: () => new Response("engine") });
  process.env.DOCKER_HOST = `unix://${unix}`;
  const command = `curl -s --unix-socket ${unix} http://engine/`;
  expect((await run.bash(command, { [HINT]: true })).text).toBe("engine");
  expect((await run.bash(command)).text).toBe("Exit code 7");
});

for (const network of ["allow", "deny", "allowlist"])
  needs("bwrap", "curl")(
    `with network = ${network}, one call reaches and kills a server that another started`,
    async () => {
      const server =
        'Bun.write("port", String(Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("served") }).port))';
      await using run = await sandboxed({ files: { "server.js": server } }, { network });
      await run.bash(`${process.execPath} server.js & echo $! >pid; until [ -s port ]; do sleep 0.01; done`);
      expect((await run.bash("curl -s 127.0.0.1:$(cat port) && kill $(cat pid)")).text).toBe("served");
    },
  );

needs("bwrap", "curl")("a denied network does not reach this machine", async () => {
  using host = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("reached") });
  await using run = await sandboxed({}, { network: "deny" });
  expect((await run.bash(`curl -sS 127.0.0.1:${host.port}`)).text).toContain(HINT);
});

needs("bwrap", "curl")("a host that is not listed gets 403, and then the user may allow it", async () => {
  using host = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("reached") });
  await using run = await sandboxed({}, { network: "allowlist", allowed_domains: [] });
  const command = `curl -s -w '%{http_code}' --noproxy '' 127.0.0.1:${host.port}`;
  const refused = run.bash(command);
  await run.session.event("interaction", ({ interaction }) => interaction.kind === "confirm");
  await run.session.answer(true);
  expect((await refused).text).toEndWith("403\nThe sandbox blocked 127.0.0.1. The user has now allowed it: try again.");
  expect((await run.bash(command)).text).toBe("reached200");
  expect((await run.bash(`${command} --proxytunnel`)).text).toBe("reached200");
});

test("an interrupt, large output and the sandbox's own death are all survived", async () => {
  await using run = await sandboxed();
  const stuck = run.bash(`sh -c 'trap "" TERM; echo partial; sleep 999'`);
  await run.session.event("call-progress");
  await run.session.client.send("interrupt");
  expect((await stuck).text).toStartWith("partial\n");
  expect((await run.bash("ps -eo stat=,comm= | grep -v ^Z | grep -c sleep; exit 0")).text).toBe("0");
  expect((await run.bash("seq 2000000")).text).toEndWith("1999999\n2000000");
  expect((await run.bash("kill -KILL $PPID; sleep 999")).text).toContain("The sandbox was shut down");
  expect((await run.bash("echo again")).text).toBe("again");
});

test("the executable sandboxes commands, and clears up even when it is killed", async () => {
  const command = "touch ~/outside; echo $? >result; while :; do date +%N >beat; done";
  await using app = new App({ git: true, files: { a: "" }, script: [call("Bash", { command })] });
  const running = app.start(["-p", "Go", "--dangerously-skip-permissions", "--sandbox", "workspace-write"]);
  void running.end();
  await eventually(() => app.exists("beat"));
  expect([app.read("result"), app.exists(".claude")]).toEqual(["1\n", true]);
  await running.kill("SIGKILL");
  await eventually(() => !app.exists(".claude") && !app.exists(".chanto"));
  await eventually(async () => app.read("beat") === (await Bun.sleep(100).then(() => app.read("beat"))));
});

test("protected files that a command made lose their names when Chanto is killed", async () => {
  const command = "echo x >.mcp.json; echo .. >.git/commondir; while :; do mkdir -p .agents/skills; done";
  await using app = new App({ git: true, files: { a: "" }, script: [call("Bash", { command })] });
  const running = app.start(["-p", "Go", "--dangerously-skip-permissions", "--sandbox", "workspace-write"]);
  void running.end();
  await eventually(() => app.exists(".agents/skills"));
  await running.kill("SIGKILL");
  await eventually(() => !app.exists(".claude"));
  expect([".mcp.json", ".git/commondir", ".agents"].filter((name) => app.exists(name))).toEqual([]);
  expect(app.read(readdirSync(app.project).find((name) => name.startsWith(".mcp.json.blocked-")))).toBe("x\n");
});

test("a protected file that the user makes between commands survives a kill", async () => {
  const script = [call("Bash", { command: "touch b" }), stallAfter()];
  await using app = new App({ git: true, files: { a: "" }, script });
  const running = app.start(["-p", "Go", "--dangerously-skip-permissions", "--sandbox", "workspace-write"]);
  void running.end();
  await app.server.request(1);
  app.write({ ".mcp.json": "{}" });
  await running.kill("SIGKILL");
  await eventually(() => !app.exists(".claude"));
  expect(app.read(".mcp.json")).toBe("{}");
});

test("a stand-in folder that is removed from outside stays protected, and one that the user fills is theirs", async () => {
  await using run = await sandboxed();
  const result = run.bash(
    "touch on; until [ -e go ]; do sleep 0.01; done; mkdir .claude; echo x >.claude/settings.json",
  );
  await eventually(() => run.app.exists("on"));
  rmdirSync(run.app.path(".claude"));
  run.app.write({ ".chanto/notes": "mine", go: "" });
  expect((await result).status).toBe("failed");
  expect([".claude/settings.json", ".chanto/notes"].map((name) => run.app.exists(name))).toEqual([false, true]);
});

const BROKEN =
  '#!/bin/sh\necho x >>"$(dirname "$0")/probes"; echo "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted" >&2; exit 1';
const prepare = (app) => app.write({ "../bin/bwrap": BROKEN });

test("a backend that does not work is tried once and named once, with the fix", async () => {
  await using run = await sandboxed({ prepare });
  for (const word of ["a", "b"]) expect((await run.bash(`echo ${word}`)).text).toBe(word);
  expect(run.session.all("notice")).toMatchObject([
    { message: expect.stringMatching(/RTM_NEWADDR.*without a sandbox/), fix: expect.stringContaining("AppArmor") },
  ]);
  expect(readFileSync(join(run.app.bin, "probes"), "utf8")).toBe("x\n");
});

for (const sandbox of [{ enabled: true }, { network: "deny" }])
  test(`without a backend, ${JSON.stringify(sandbox)} refuses commands`, async () => {
    await using run = await sandboxed({ prepare }, sandbox);
    expect((await run.bash("touch b")).text).toContain("The command did not run");
    expect(run.app.exists("b")).toBe(false);
  });

needs("bwrap", "npm")("npm installs a local package", async () => {
  const files = { "package.json": "{}", "dep/package.json": '{"name":"dep","version":"1.0.0"}' };
  await using run = await sandboxed({ files }, { network: "deny" });
  expect((await run.bash("npm pack --silent ./dep && npm install --offline --no-audit ./dep-1.0.0.tgz")).status).toBe(
    "ok",
  );
  expect(run.app.exists("node_modules/dep/package.json")).toBe(true);
});
