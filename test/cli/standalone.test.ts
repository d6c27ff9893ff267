import { expect, test } from "bun:test";
import { copyFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { App, call, chantoCommand, ModelServer, Running } from "../support/index.ts";

const [executable, ...fromSource] = chantoCommand();

test.skipIf(fromSource.length > 0)(
  "a copy of the executable does a day's work with no Node or Bun",
  async () => {
    const check = call("Bash", { command: "sh test.sh; echo status $?; command -v node bun" });
    const fix = call("Edit", { file_path: "sum.sh", old_string: "1 - 2", new_string: "1 + 2" });
    await using app = new App({
      git: true,
      files: { "sum.sh": "echo $((1 - 2))\n", "test.sh": '[ "$(sh sum.sh)" = 3 ]\n' },
      wire: "ollama",
      models: ["qwen3-coder:30b"],
      config: 'model = "qwen3-coder:30b"\nshell_snapshot = false',
      connect: false,
      script: [check, call("Grep", { pattern: "echo" }), call("Read", { file_path: "sum.sh" }), fix, check, "Fixed."],
      otherwise: "Added.",
    });
    await using llama = new ModelServer({ models: ["local"], script: ["Hello from llama."] });
    copyFileSync(executable, join(app.bin, "chanto"));
    for (const name of ["sh", "bash", "git"]) symlinkSync(Bun.which(name), join(app.bin, name));
    function chanto(args: string[], stdin = "") {
      const options = { cwd: app.project, env: { ...app.env, PATH: app.bin } };
      const running = app.owned.use(new Running([join(app.bin, "chanto"), ...args], options));
      running.write(stdin);
      return running.end();
    }

    const fixed = await chanto(["-p", "--dangerously-skip-permissions", "fix the failing tests"]);
    expect(fixed).toMatchObject({ code: 0, stdout: expect.stringContaining("Fixed.") });
    expect(app.server.last.results[0].text).toContain("status 1");
    expect(app.server.last.results[1].text).toContain("sum.sh");
    expect(app.server.last.lastResult).toContain("status 0");
    expect(app.server.last.lastResult).not.toMatch(/\/(node|bun)/);

    const local = ["--provider", "openai", "--base-url", llama.baseUrl, "--model", "local", "--plain"];
    expect(await chanto(local, "hi\n")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Hello from llama."),
    });

    const added = await chanto(["--model", "qwen3-coder:30b", "--num-ctx", "65536", "-c", "-p", "now add a test"]);
    expect(added).toMatchObject({ code: 0, stdout: "Added.\n" });
    expect(app.server.last.body.options.num_ctx).toBe(65536);
    expect(app.server.last.raw).toContain("Hello from llama.");
  },
  60_000,
);

test("a silent local server is waited for past the runtime's own time limit", async () => {
  // This brings the runtime's five minutes down to its shortest, which it checks every four seconds.
  const env = { BUN_CONFIG_HTTP_IDLE_TIMEOUT: "1" };
  await using app = new App({ env, script: [{ text: "At last.", delayMs: 9000 }] });
  expect(await app.print("hi")).toMatchObject({ code: 0, stdout: "At last.\n" });
  expect(app.server.requests).toHaveLength(1);
}, 60_000);
