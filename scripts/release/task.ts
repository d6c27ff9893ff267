import assert from "node:assert/strict";
import { App, call, Running } from "../../test/support/index.ts";
import { terminalWith } from "../../test/support/terminal.ts";

/** Has this Chanto do a scripted task in a scratch project, with each of the programs and libraries that it embeds. */
export async function doTask(command: string[]): Promise<void> {
  await using app = new App({
    git: true,
    files: { "notes/a.txt": "the needle\n" },
    script: [
      call("Grep", { pattern: "needle" }),
      call("Write", { file_path: "b.txt", content: "written\n" }),
      call("Bash", { command: "cat b.txt >c.txt" }),
      "Done.",
      "Here it is.\n\n```ts\nconst answer = 42;\n```",
    ],
  });
  const args = ["-p", "Work", "--mode", "acceptEdits", "--allowedTools", "Bash"];
  const { code, stdout, stderr } = await new Running([...command, ...args], { cwd: app.project, env: app.env }).end();
  assert.deepEqual({ code, stdout }, { code: 0, stdout: "Done.\n" }, stderr);
  assert.match(app.server.requests[1]?.lastResult ?? "", /notes\/a\.txt/);
  assert(app.exists("c.txt"), app.server.last.lastResult);
  assert.equal(app.read("c.txt"), "written\n");

  const terminal = terminalWith(app, [...command, "--trust", "Show me"]);
  await terminal.sees("const answer = 42;");
}

if (import.meta.main) {
  await doTask(process.argv.slice(2));
  console.log("It did the task.");
}
