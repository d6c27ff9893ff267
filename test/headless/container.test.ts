import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { App, call, chantoCommand, eventually, needs, Running, stallAfter } from "../support/index.ts";
import { bareRoot, startInContainer } from "./container.ts";

const container = needs("bwrap", "unshare");
const NOEXEC = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o noexec tmpfs "$TMPDIR" && exec "$@"', "sh"];
const readOnlyHome = (app) => ["--ro-bind", app.home, app.home];

async function doesATask(options, flags = []) {
  await using app = new App({
    git: true,
    files: { "a.txt": "old\n" },
    script: [
      call("Grep", { pattern: "old" }),
      call("Read", { file_path: "a.txt" }),
      call("Edit", { file_path: "a.txt", old_string: "old", new_string: "new" }),
      call("Bash", { command: "echo 'a\\b' made > b.txt\n  git status --short" }),
      "Done",
    ],
  });
  const result = await startInContainer(app, ["-p", "go", "--mode", "bypass", ...flags], options(app)).end();
  expect(result).toMatchObject({ code: 0, stdout: "Done\n", stderr: "" });
  const [found, , , status] = app.server.last.results.map(({ text }) => text);
  expect([found, status, app.read("a.txt")]).toEqual(["a.txt", " M a.txt\n?? b.txt", "new\n"]);
}

container("a task is done in a root file system with only a shell and git", () =>
  doesATask(() => ({ root: bareRoot(), env: { PATH: "/bin" } })),
);

container("a task is done with a read-only home and a noexec temp folder", () =>
  doesATask((app) => ({ mounts: readOnlyHome(app), through: NOEXEC }), ["--no-session-persistence"]),
);

container("a read-only home is refused, with the way out, where the session would be saved", async () => {
  await using app = new App();
  const { code, stderr } = await startInContainer(app, ["-p", "go"], { mounts: readOnlyHome(app) }).end();
  expect([code, app.server.requests.length]).toEqual([1, 0]);
  expect(stderr).toMatch(/CHANTO_HOME.*--no-session-persistence/);
});

container("hooks and the sandbox work with a read-only home, and commands cannot touch their files", async () => {
  const hook = (command) => [{ hooks: [{ type: "command", command }] }];
  const hooks = {
    SessionStart: hook('echo "export FROM_HOOK=yes" >> "$CLAUDE_ENV_FILE"'),
    Stop: hook(`grep -c Done "$(sed 's/.*"transcript_path":"\\([^"]*\\)".*/\\1/')" > stopped`),
  };
  await using app = new App({
    git: true,
    config: "[sandbox]\nenabled = true\nauto_allow = true\n",
    homeFiles: { ".claude/settings.json": JSON.stringify({ hooks }) },
  });
  app.server.script.push(
    call("Bash", { command: `echo "$FROM_HOOK"; touch ${app.env.TMPDIR}/chanto-0/shell/x` }),
    "Done",
  );
  const args = ["-p", "go", "--no-session-persistence", "--allowedTools", "Bash"];
  // Not in a container, whose masked /proc keeps a sandbox from starting.
  const readOnly = ["unshare", "-rm", "sh", "-c", 'mount -o bind,ro "$HOME" "$HOME" && exec "$@"', "sh"];
  const command = [...readOnly, ...chantoCommand(), ...args];
  const result = await app.owned.use(new Running(command, { cwd: app.project, env: app.env })).end();
  expect(result).toMatchObject({ code: 0, stderr: "" });
  expect(app.server.last.lastResult).toMatch(/^yes\n.*Read-only file system/m);
  expect(app.read("stopped")).toBe("1\n");
});

container("as process 1 it collects orphans, and SIGTERM saves the session", async () => {
  const zombies = "cat /proc/[0-9]*/stat | grep -c ') Z 1 '";
  await using app = new App({
    script: [
      call("Bash", { command: `sh -c 'sleep 0.05 &'; sleep 0.3; ${zombies}` }),
      call("Bash", {
        command: `for i in $(seq 200); do [ "$(${zombies})" = 0 ] && break; sleep 0.1; done; ${zombies}; exit 7`,
      }),
      stallAfter("Partly"),
      "Again",
    ],
  });
  const running = startInContainer(app, ["-p", "remember me", "--mode", "bypass"]);
  const ended = running.end();
  await eventually(() => app.server.requests.length === 3);
  const [before, after] = app.server.last.results.map(({ text }) => text);
  expect(Number(before)).toBeGreaterThan(0);
  expect(after).toMatch(/^0\n.*7/);

  const [chanto] = readFileSync(`/proc/${running.pid}/task/${running.pid}/children`, "utf8").split(" ");
  process.kill(Number(chanto), "SIGTERM");
  expect((await ended).code).toBe(143);
  await app.print("go on", "-c");
  expect(app.server.last.userText).toContain("remember me");
});
