import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isSecretFile } from "../../src/permissions/sensitive.ts";
import { App, chantoCommand, eventually } from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";

const TOKEN = "k3y-9f2b7c41d8e6a5";
const files = { browser: '#!/bin/sh\necho "$@" >> opened\n' };

function start(app, flags, env = {}) {
  const command = [...chantoCommand(), "web", "--port", "0", ...flags];
  return terminalWith(app, command, { env: { BROWSER: app.path("browser"), CHANTO_SERVER_TOKEN: TOKEN, ...env } });
}

test("a terminal's chanto web opens a browser, with the token in a private file and in no command line", async () => {
  await using app = new App({ files });
  for (const closed of [start(app, ["--no-open"]), start(app, [], { SSH_CONNECTION: "a 1 b 22" })])
    await closed.sees("#token=");
  await app.start(["web", "--port", "0"], { env: { BROWSER: app.path("browser") } }).sees("#token=");
  const terminal = start(app, []);
  await terminal.sees("#token=");
  await eventually(() => app.exists("opened") && app.read("opened"));

  const [opened, ...others] = app.read("opened").trim().split("\n");
  const door = Bun.fileURLToPath(opened);
  expect(others).toEqual([]);
  expect(opened).not.toContain(TOKEN);
  expect(readFileSync(door, "utf8")).toContain(`url=${/Open (\S+)/.exec(terminal.screen)[1]}"`);
  expect([statSync(door).mode & 0o777, isSecretFile(door, app.chantoHome)]).toEqual([0o600, true]);
  terminal.press("ctrl+c");
  await terminal.exited();
  expect(existsSync(door)).toBe(false);
});

test.each(["> log", "| tee log", "2>&1 | tee log"])("output that goes to a file has no token: %s", async (ending) => {
  await using app = new App();
  const terminal = terminalWith(app, [
    "sh",
    "-c",
    `exec "$@" ${ending}`,
    "sh",
    ...chantoCommand(),
    "web",
    "--port",
    "0",
  ]);
  const log = await eventually(() => app.exists("log") && app.read("log"));
  expect(log).toMatch(/Open ~\/\.chanto\/web-token-\d+\.html/);
  expect(log).not.toContain(JSON.parse(readFileSync(join(app.chantoHome, "server.json"), "utf8")).token);
  if (!ending.startsWith("2>")) await terminal.sees("#token=");
  terminal.press("ctrl+c");
  await eventually(() => !existsSync(join(app.chantoHome, "server.json")));
});
