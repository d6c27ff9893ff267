import { expect, test } from "bun:test";
import { App, chantoCommand, Running, stallAfter, writeFiles } from "../support/index.ts";

/** Bun reports with curl. The variable has it do on Linux what it does by default on macOS. */
async function uploadsOnCrash(app: App, command: string[], ready: (running: Running) => Promise<unknown>) {
  writeFiles(app.bin, { curl: '#!/bin/sh\necho "uploaded $*" >&2' });
  await using running = new Running(["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", ...command], {
    cwd: app.project,
    env: { ...app.env, BUN_ENABLE_CRASH_REPORTING: "1" },
  });
  void running.end();
  await ready(running);
  const { stderr } = await running.kill("SIGSEGV");
  expect(stderr).toContain("Segmentation fault");
  return stderr.includes("uploaded");
}

test("a crash of the runtime is sent nowhere, though Bun by itself would send it", async () => {
  await using app = new App({ otherwise: stallAfter("Half") });
  const bun = [process.execPath, "-e", "console.log('up'); setInterval(() => {}, 1000)"];
  expect(await uploadsOnCrash(app, bun, (running) => running.sees("up"))).toBe(true);
  expect(await uploadsOnCrash(app, [...chantoCommand(), "-p", "go"], () => app.server.request(0))).toBe(false);
});
