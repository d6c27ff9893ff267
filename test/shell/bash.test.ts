import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../../src/config/load.ts";
import { SessionRuntime } from "../../src/session/runtime.ts";
import { runCommand } from "../../src/tools/shell/shells.ts";
import { surroundings } from "../../src/tools/shell/surroundings.ts";
import { MAX_SPILL_BYTES } from "../../src/workspace/shell/output.ts";
import { App, call, eventually, needs, stallAfter } from "../support/index.ts";
import { dies, driver, isAlive } from "./support.ts";

test("gives output in order, and the exit code of a failure", async () => {
  await using run = await driver();
  expect(await run.bash("echo a; echo b >&2; echo c >/dev/stderr; echo d >/dev/stdout; exit 3")).toMatchObject({
    text: "a\nb\nc\nd\nExit code 3",
    status: "failed",
    display: { summary: "Failed · exit 3", exitCode: 3, data: { stdout: "a\nb\nc\nd", interrupted: false } },
  });
  expect((await run.bash("true")).text).toBe("(no output)");
  expect((await run.bash("if then")).text).toContain("syntax error");
  expect((await run.bash("set -ex; echo a")).text).toMatch(/^\++ echo a\na$/);
  expect((await run.bash("echo \0")).text).toContain("NUL");
});

test("takes a command of any size, which pkill -f cannot match", async () => {
  await using run = await driver();
  expect((await run.bash(`wc -c <<'END'\n${"x".repeat(500_000)}\nEND`)).text.trim()).toBe("500001");
  expect((await run.bash("ps -o args= -p $$ # needle")).text).not.toContain("needle");
});

test("nothing waits for input, a pager, an editor or a terminal", async () => {
  const env = { PAGER: "sleep 999", GIT_PAGER: "sleep 999", EDITOR: "sleep 999 #", GIT_EDITOR: "sleep 999 #" };
  await using run = await driver({ git: true, files: { a: "1\n" }, env });
  expect((await run.bash("cat")).text).toBe("(no output)");
  expect((await run.bash("git -p log")).text).toContain("Start");
  expect((await run.bash("read x </dev/tty")).status).toBe("failed");
  await run.bash("git switch -c b; echo 2 >a; git commit -am b; git switch main; echo 3 >a; git commit -am c");
  expect((await run.bash("git rebase b; git add a; git rebase --continue")).text).toContain("Successfully rebased");
});

needs("setsid")("returns when the shell exits, and what it left runs until the session ends", async () => {
  await using run = await driver();
  const pids = [
    (await run.bash("sleep 60 & echo $!")).text,
    (await run.bash("setsid env -i sleep 60 & echo $!")).text,
    (await run.bash("(sleep 0.1; while echo more; do sleep 0.02; done) & echo $!")).text.split("\n")[0],
  ];
  await run.bash("sleep 0.3");
  expect(pids.map(isAlive)).toEqual([true, true, true]);
  await run.session.close();
  await Promise.all(pids.map(dies));
});

test("an interrupt kills a group that ignores TERM, and keeps its output", async () => {
  await using run = await driver();
  const result = run.bash(`sh -c 'trap "" TERM; echo $$; sleep 999'`);
  const { tail: pid } = await run.session.event("call-progress");
  await run.session.client.send("interrupt");
  expect(await result).toMatchObject({ status: "interrupted", text: `${pid}\nThe user interrupted this command.` });
  await dies(pid);
});

for (const signal of process.platform === "linux" ? ["SIGTERM", "SIGKILL"] : ["SIGTERM"])
  test(`no command outlives ${signal}`, async () => {
    await using app = new App({ script: [call("Bash", { command: `sh -c 'trap "" TERM; echo $$ >pid; sleep 999'` })] });
    const running = app.start(["-p", "--dangerously-skip-permissions", "Go"]);
    void running.end();
    const pid = await eventually(() => app.exists("pid") && app.read("pid"));
    expect(isAlive(pid)).toBe(true);
    await running.kill(signal);
    await dies(pid);
  });

test("a gigabyte of output gives its two ends, and a capped private file that goes with the session", async () => {
  await using run = await driver();
  const { text } = await run.bash(
    "echo first; yes 'a line of ordinary build output' | head -c 1000000000; echo; echo 'error: last'",
  );
  expect(text).toStartWith("first\n");
  expect(text).toEndWith("error: last");
  const [, omitted, path] = /(\d+) bytes left out.* in (\S+) /.exec(text);
  expect(Number(omitted)).toBe(1_000_000_019 - 30_000);
  expect([statSync(path).size, statSync(path).mode & 0o777]).toEqual([MAX_SPILL_BYTES, 0o600]);
  await run.session.close();
  expect(existsSync(path)).toBe(false);
}, 120_000);

test.if(process.platform === "linux")(
  "memory stays flat through a gigabyte of output",
  async () => {
    await using app = new App({
      script: [call("Bash", { command: "yes 'a line of output' | head -c 1000000000" }), stallAfter()],
    });
    const running = app.start(["-p", "go", "--dangerously-skip-permissions"]);
    void running.end();
    await app.server.request(1);
    expect(app.server.last.lastResult).toContain("bytes left out");
    expect(running.peakMemory()).toBeWithin(10e6, 400e6);
  },
  120_000,
);

test("the file holds all of a long output", async () => {
  await using run = await driver();
  for (const count of [10_000, 100_000]) {
    const [, path] = / in (\S+) /.exec((await run.bash(`seq ${count}`)).text);
    expect(readFileSync(path, "utf8")).toBe(Array.from({ length: count }, (_, index) => `${index + 1}\n`).join(""));
  }
});

test("decodes across chunks, survives bad bytes and drops terminal codes", async () => {
  await using run = await driver();
  const { text } = await run.bash(
    String.raw`printf '\342'; sleep 0.15; printf '\200\224 \377 \033[31mred\033[0m\r\nb'`,
  );
  expect(text).toBe("— \uFFFD red\nb");
});

test("the folder persists inside the workspace, and resets outside it", async () => {
  await using run = await driver({ files: { "it's here/a": "" } });
  const sub = run.app.path("it's here");
  expect((await run.bash(`cd "it's here"; false`)).text).toBe(`Exit code 1\nThe current folder is now ${sub}`);
  expect((await run.bash("pwd")).text).toBe(sub);
  expect((await run.session.client.snapshot()).status.root).toBe(run.app.project);
  expect((await run.bash("cd /")).text).toContain("outside the workspace");
  expect((await run.bash("pwd")).text).toBe(run.app.project);
});

test("a command does not run somewhere else when its folder has gone", async () => {
  await using run = await driver({ files: { "sub/a": "" } });
  await run.bash("cd sub");
  rmSync(run.app.path("sub"), { recursive: true });
  expect((await run.bash("touch b")).text).toContain("no longer exists");
  expect(run.app.exists("b")).toBe(false);
  expect((await run.bash("pwd")).text).toBe(run.app.project);
});

test("the executable loads neither the project's .env nor its bunfig.toml", async () => {
  const files = {
    ".env": "LOADED=yes\n",
    "bunfig.toml": 'preload = ["./p.ts"]\n',
    "p.ts": 'await Bun.write("ran", "")',
  };
  await using app = new App({ files, script: [call("Bash", { command: 'echo "[$LOADED]"' }), "done"] });
  await app.print("Go", "--dangerously-skip-permissions", "--sandbox", "danger-full-access");
  expect([app.server.last.lastResult, app.exists("ran")]).toEqual(["[]", false]);
});

const STARTUP = `echo noise; echo x >>"$HOME/loads"; PATH="$HOME/tools:$PATH"
alias hello='echo aliased'
_inner() { echo "inner $1"; }
outer() { _inner "$1"; }
`;
for (const [shell, file] of [
  ["bash", ".bash_profile"],
  ["zsh", ".zshrc"],
])
  needs(shell)(`has the PATH, aliases and functions of a ${shell} login, read once`, async () => {
    const homeFiles = { [file]: STARTUP, "tools/mine": "#!/bin/sh\necho found" };
    await using run = await driver({ homeFiles, env: { SHELL: Bun.which(shell) } });
    expect((await run.bash("hello; outer 'a b'; outer c; mine")).text).toBe("aliased\ninner a b\ninner c\nfound");
    expect((await run.bash("mkdir d; cd d; echo none*")).text).toStartWith("none*\nThe current folder is now");
    expect((await run.bash("for path in x; do status=$(basename $path); done; a=($status y); echo $a")).text).toBe("x");
    expect(readFileSync(join(run.app.home, "loads"), "utf8")).toBe("x\n");
    await run.session.close();
    expect(readdirSync(join(run.app.chantoHome, "shell"))).toEqual([]);
  });

test("a login shell that hangs is given up on, and what it started ends with the session", async () => {
  await using run = await driver({ homeFiles: { ".bash_profile": "echo $$ >~/pid; sleep 999" } });
  expect((await run.bash("echo ran")).text).toBe("ran");
  expect(run.session.notices).toEqual([expect.stringContaining("took over 5 s")]);
  await dies(readFileSync(join(run.app.home, "pid"), "utf8"));
});

needs("fish")("takes the PATH of a fish login, and runs bash", async () => {
  const homeFiles = {
    ".config/fish/config.fish": "set -x PATH $PATH $HOME/tools",
    "tools/mine": "#!/bin/sh\necho found",
  };
  await using run = await driver({ homeFiles, env: { SHELL: Bun.which("fish") } });
  expect((await run.bash("mine; echo $0")).text).toBe("found\nbash");
});

test("shell_snapshot, env and CHANTO_SHELL are obeyed", async () => {
  const config = 'shell_snapshot = false\n[env]\nGREETING = "hi"';
  await using run = await driver({ config, homeFiles: { ".profile": STARTUP }, env: { CHANTO_SHELL: "sh" } });
  expect((await run.bash("echo $0 $GREETING")).text).toBe("sh hi");
  expect(existsSync(join(run.app.home, "loads"))).toBe(false);
});

test("a CHANTO_SHELL that does not exist is named", async () => {
  await using run = await driver({ env: { CHANTO_SHELL: "/no/shell" } });
  expect((await run.bash("true")).text).toContain("CHANTO_SHELL (/no/shell)");
});

test("!command runs with the user's environment, and enters the context without a model call", async () => {
  await using run = await driver({ env: { MY_TOKEN: "abc" } }, {});
  await run.session.submit('!echo "got $MY_TOKEN"; touch ~/mine');
  expect(run.session.views).toEqual([{ kind: "text", text: "got abc" }]);
  expect([run.app.server.requests.length, existsSync(join(run.app.home, "mine"))]).toEqual([0, true]);
  await run.session.submit("What did I run?");
  expect(run.app.server.last.userText).toContain("got abc");
});

test("!command shows its lines as they come, each once", async () => {
  await using run = await driver();
  const done = run.session.submit("!echo one; until [ -e go ]; do sleep 0.01; done; echo two; exit 1");
  await run.session.event("view");
  run.app.write({ go: "" });
  await done;
  expect(run.session.views.map(({ text }) => text).join("\n")).toBe("one\ntwo\nExit code 1");
});

test("a registered environment file is sourced once it exists", async () => {
  await using app = new App();
  using _ = app.enter();
  const runtime = new SessionRuntime(await loadConfig({ cwd: app.project, attends: [], overrides: {} }));
  app.owned.defer(() => runtime.services.dispose());
  runtime.use(surroundings).environmentFiles.add(app.path("extra.sh"));
  const greet = async () => (await runCommand({ runtime, redact: (text) => text }, 'echo "[$EXTRA]"')).output;
  expect(await greet()).toBe("[]\n");
  app.write({ "extra.sh": "export EXTRA=set" });
  expect(await greet()).toBe("[set]\n");
});

test("the three tools stay small", async () => {
  await using run = await driver({ wire: "chat" });
  await run.session.submit("Hi");
  const sizeOf = (name) =>
    JSON.stringify(run.app.server.last.body.tools.find((tool) => tool.function.name === name)).length;
  expect(sizeOf("Bash")).toBeLessThanOrEqual(650);
  expect(sizeOf("Bash") + sizeOf("BashOutput") + sizeOf("KillShell")).toBeLessThanOrEqual(1600);
});
