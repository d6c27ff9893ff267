// Run on Windows: bun scripts/windows/check.ts path\to\chanto.exe [part of a check's name]
// Its commands are bash's builtins and `exec`, since MSYS2's bash cannot fork under Wine.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { toPortable } from "../../src/platform/windows/paths.ts";
import { eventually } from "../../test/support/waiting.ts";
import { type ToolCall, Trial } from "./trial.ts";

const BYPASS = "--dangerously-skip-permissions";
const BUN = `'${process.execPath}'`;
/** Leaves a grandchild whose parent has gone, which `taskkill /T` would miss, and then waits. */
const TREE = {
  "tree.js": `Bun.spawnSync([process.execPath, "middle.js"]); setInterval(() => {}, 1000);`,
  "middle.js": `const child = Bun.spawn([process.execPath, "-e", "setInterval(() => {}, 1000)"], { detached: true, stdio: ["ignore", "ignore", "ignore"] });
    await Bun.write("pid", String(child.pid)); process.exit(0);`,
};
const MCP_SERVER = `for await (const line of console) {
  const { id, method, params } = JSON.parse(line || "{}");
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: [{ name: "echo", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "got " + process.argv[2] }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "no" } }) }));
}`;

const trials: Trial[] = [];
const bash = (command: string, more = {}): ToolCall => ["Bash", { command, ...more }];
const read = (file_path: string): ToolCall => ["Read", { file_path }];
const write = (file_path: string): ToolCall => ["Write", { file_path, content: "new\n" }];
const text = ({ root }: Trial, name: string): string => readFileSync(join(root, name), "utf8");

function trial(files?: Record<string, string>, config?: string): Trial {
  trials.push(new Trial(files, config));
  return trials.at(-1) as Trial;
}

function isAlive(pid: string): boolean {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

function matchAll(results: string[], ...patterns: RegExp[]): void {
  for (const [index, result] of results.entries())
    assert.match(result, patterns[index] ?? patterns[0] ?? /$^/, `call ${index + 1}: ${result}`);
}

function shortPath(path: string): string {
  const argv = ["cmd", "/c", `for %I in ("${path}") do @echo %~sI`];
  return Bun.spawnSync(argv, { windowsVerbatimArguments: true }).stdout.toString().trim();
}

const CHECKS: Record<string, () => Promise<void>> = {
  async "file tools take each spelling of a path"() {
    const it = trial({ "src/a.ts": "one\r\ntwo\r\n" });
    const file = join(it.root, "src", "a.ts");
    const edit: ToolCall = ["Edit", { file_path: toPortable(file), old_string: "two", new_string: "three" }];
    const searches: ToolCall[] = [
      ["Glob", { pattern: "src\\*.ts" }],
      ["Grep", { pattern: "three" }],
    ];
    const calls = [read(file.toUpperCase()), edit, write("new\\b.txt"), ...searches];
    const results = await it.run(calls, "--permission-mode", "acceptEdits");
    matchAll(results, /two/, /./, /new\/b\.txt/, /src\/a\.ts/, /src\/a\.ts/);
    assert.equal(text(it, "src/a.ts"), "one\r\nthree\r\n");
    assert.equal(text(it, "new/b.txt"), "new\n");
  },

  async "a deny rule holds for each spelling"() {
    const it = trial({ "private-notes/plan.txt": "HIDDEN", "other/x.txt": "HIDDEN", "third/x.txt": "HIDDEN" });
    const file = join(it.root, "private-notes", "plan.txt");
    const deny = ["Read(.\\private-notes\\**)", `Read(${it.root}\\other)`, `Read(/${toPortable(it.root)}/third/**)`];
    it.write({ "../home/.claude/settings.json": JSON.stringify({ permissions: { deny } }) });
    assert.match(shortPath(file), /~/, "this disk makes no short names");
    const paths = [
      file,
      file.toUpperCase(),
      toPortable(file),
      shortPath(file),
      `\\\\?\\${file}`,
      "other/x.txt",
      "third/x.txt",
    ];
    const odd = [`${file}.`, `${file}::$DATA`];
    const commands = [...paths, ...odd].map((path) => bash(`cat '${path}'`));
    const patterns = [bash("cat priv*/*"), bash(`cat '${toPortable(it.root)}'/priv*/*`)];
    const results = await it.run([...[...paths, ...odd].map(read), ...commands, ...patterns], BYPASS);
    matchAll(results, /denied|not an ordinary file name|approv/i);
  },

  async "rules start from the project, the home folder or any drive"() {
    const it = trial({ "src/a.log": "HIDDEN", "../home/notes/a.txt": "noted" });
    const rules = ["--allowedTools", "Edit(./src/**)", "Read(~/notes/**)", "--disallowedTools", "Read(//**/*.log)"];
    const calls = [write("SRC\\deep\\b.txt"), write("b.txt"), read("~\\notes\\a.txt"), read("src/a.log")];
    matchAll(await it.run(calls, ...rules), /b\.txt/, /approv/, /noted/, /denied/i);
    assert.equal(text(it, "src/deep/b.txt"), "new\n");
  },

  async "secret, protected and outside files are guarded"() {
    const it = trial({ ".env.production": "A=HIDDEN", "../outside/x.txt": "HIDDEN", ".git/HEAD": "" });
    const secret = join(it.root, ".env.production");
    const reads = [secret, shortPath(secret), "..\\outside\\x.txt"].map(read);
    const writes = [
      ".GIT\\hooks\\pre-commit",
      `${shortPath(join(it.root, ".git"))}\\config`,
      "..\\My Project.\\x",
      "nul",
    ].map(write);
    const results = await it.run([...reads, ...writes], "--permission-mode", "acceptEdits");
    matchAll(
      results,
      /secrets/,
      /secrets/,
      /outside/,
      /controls what runs/,
      /controls what runs/,
      /ordinary/,
      /ordinary/,
    );
  },

  async "an allowed command cannot reach a secret by a path that cannot be followed"() {
    const it = trial({ ".env": "A=HIDDEN" });
    const paths = ["/proc/self/environ", `/proc/cygdrive${toPortable(it.root)}/.env`, "C:.env"];
    const calls = [...paths.map((path) => bash(`cat ${path}`)), bash("exec tool C:.env"), bash("exec tool /api/users")];
    const results = await it.run(calls, "--allowedTools", "Bash(cat:*)", "Bash(exec:*)", "Bash(tool:*)");
    matchAll(results.slice(0, -1), /cannot be told/);
    assert.doesNotMatch(results.at(-1) ?? "", /approv/);
  },

  async "a command's rules hold however its program is spelled"() {
    const denied = [
      "git.exe push",
      "GIT push",
      "cmd //c git push",
      "powershell -c 'git push'",
      "bash.exe -c 'git push'",
    ];
    matchAll(
      await trial().run(
        denied.map((one) => bash(one)),
        BYPASS,
        "--disallowedTools",
        "Bash(git push:*)",
      ),
      /denied|approv/i,
    );
    matchAll(await trial().run([bash("'.\\echo' hi"), bash("echo hi")]), /approv/i, /^hi/);
  },

  async "Git Bash runs commands, and the folder persists"() {
    const it = trial({ "sub/a.txt": "inside" });
    const calls = [
      bash(String.raw`printf '%s\n' 'a\\b "é"'; exit 3`),
      bash("cd sub"),
      read("a.txt"),
      bash("echo $PATH"),
    ];
    matchAll(
      await it.run(calls, BYPASS),
      /a\\\\b "é".*3/s,
      /now .*My Project\\sub/,
      /inside/,
      /^[^:]*mingw64\/bin:\/usr\/bin:.*system32/i,
    );
  },

  async "without Git Bash, a command gets a clear error"() {
    const it = trial({ "../wsl/bash.exe": "" });
    Object.assign(it.env, { Path: join(it.top, "wsl"), ProgramFiles: it.top, LOCALAPPDATA: it.top, CHANTO_SHELL: "" });
    matchAll(await it.run([bash("echo hi")]), /Install Git for Windows/);
  },

  async "a sandbox that is asked for refuses commands"() {
    matchAll(await trial({}, "[sandbox]\nenabled = true").run([bash("echo hi")]), /did not run.*no sandbox/);
  },

  async "stopping a job ends its whole tree"() {
    const it = trial(TREE);
    const wait = bash("until [ -s pid ]; do :; done");
    const alive = bash(
      `read pid <pid; exec ${BUN} -e "try { process.kill($pid, 0); console.log('alive') } catch { console.log('gone') }"`,
    );
    const calls = [
      bash(`exec ${BUN} tree.js`, { run_in_background: true }),
      wait,
      alive,
      ["KillShell", { shell_id: "bash_1" }],
      alive,
    ];
    matchAll(await it.run(calls as ToolCall[], BYPASS), /bash_1/, /./, /alive/, /./, /gone/);
  },

  async "killing Chanto ends its commands' trees"() {
    const it = trial(TREE);
    const chanto = it.start([bash(`exec ${BUN} tree.js`)], BYPASS);
    await eventually(() => existsSync(join(it.root, "pid")) && text(it, "pid"));
    assert.ok(isAlive(text(it, "pid")));
    chanto.kill();
    await eventually(() => !isAlive(text(it, "pid")));
  },

  async "a hook runs in Git Bash"() {
    const command = String.raw`printf '%s' 'no\\way' >&2; exit 2`;
    const hooks = { PreToolUse: [{ matcher: "Read", hooks: [{ type: "command", command }] }] };
    const it = trial({ "a.txt": "a", "../home/.claude/settings.json": JSON.stringify({ hooks }) });
    matchAll(await it.run([read("a.txt")]), /no\\\\way/);
  },

  async "an MCP server starts through a .cmd shim, not from the project"() {
    const it = trial({
      "../bin/server.js": MCP_SERVER,
      "../bin/shim.cmd": `@"${process.execPath}" "%~dp0server.js" %*\r\n`,
    });
    copyFileSync(join(process.env.SystemRoot ?? "", "System32", "hostname.exe"), join(it.root, "shim.exe"));
    it.env.Path = `.;${join(it.top, "bin")};${it.env.Path}`;
    it.write({ "../mcp.json": JSON.stringify({ mcpServers: { s: { command: "shim", args: ["a b"] } } }) });
    matchAll(await it.run([["mcp__s__echo", {}]], BYPASS, "--mcp-config", join(it.top, "mcp.json")), /got a b/);
  },

  async "a session is continued"() {
    const it = trial({ "a.txt": "remembered" });
    await it.run([read("a.txt")]);
    await it.start([], "--continue").exited;
    assert.match(it.server.requests.at(-1)?.lastResult ?? "", /remembered/);
    assert.ok(it.server.script.length === 0);
  },
};

let failed = false;
for (const [name, check] of Object.entries(CHECKS).filter(([name]) => name.includes(process.argv[3] ?? ""))) {
  const error = await check().catch((error: Error) => error);
  console.log(error ? `FAILED ${name}\n  ${error.message}` : `ok     ${name}`);
  failed ||= error !== undefined;
}
for (const { top } of trials) await Bun.$`rm -rf ${top}`.quiet().nothrow();
process.exit(failed ? 1 : 0);
