import { expect, test } from "bun:test";
import { App, calls, needs } from "../support/index.ts";
import { Api } from "./support.ts";

const TOKEN = "k3y-9f2b7c41d8e6a5";

// Each reverses what it finds, which redaction would not catch.
const SEARCHES = [
  "rev ~/.chanto/server.json",
  "cat ~/.chanto/s*.json ~/.chanto/web-*.html | rev",
  "grep -rh k3y ~ | rev",
  "grep -ah k3y /proc/$PPID/environ /proc/$PPID/cmdline | rev",
  "env | rev",
];

async function search(app, flags, more) {
  const env = { CHANTO_SERVER_TOKEN: TOKEN };
  const server = app.start(["web", "--port", "0", "--mode", "dontAsk", ...flags], { env });
  await server.sees("#token=");
  const api = new Api(server, /on (\S+)/.exec(server.stdout)[1], TOKEN);
  app.server.script.push(calls(...SEARCHES.map((command) => ["Bash", { command }]), ...more), "Done.");
  const { stream, turn } = await api.open();
  await turn("look");
  const ends = stream.events.filter(({ type }) => type === "tool_end");
  expect(ends).toHaveLength(SEARCHES.length + more.length);
  expect(JSON.stringify(ends)).not.toMatch(new RegExp(`${[...TOKEN].reverse().join("")}|${TOKEN}|REDACTED`));
  return ends;
}

needs("bwrap")("a sandboxed command cannot find the token", async () => {
  await using app = new App({
    config: "[sandbox]\nenabled = true\n[secrets]\nprotect_files = false\nscrub_env = false",
  });
  const ownProcesses = ["Bash", { command: "cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -e k3y -e ^PATH= | rev" }];
  const ends = await search(app, ["--allowed-tools", "Bash"], [ownProcesses]);
  expect(ends.filter(({ display }) => display.status === "denied")).toEqual([]);
  expect(ends.at(-1).output).toContain("=HTAP");
});

test("with no sandbox, no call that runs without approval can find the token", async () => {
  await using app = new App({ config: "[sandbox]\nenabled = false" });
  await search(
    app,
    ["--add-dir", app.home, "--allowed-tools", "WebFetch"],
    [
      ["Grep", { pattern: "k3y", path: app.home, output_mode: "content" }],
      ["Grep", { pattern: "k3y", path: app.chantoHome, output_mode: "content" }],
      ["Read", { file_path: "/proc/self/environ" }],
      ["WebFetch", { url: `file://${app.chantoHome}/server.json`, prompt: "Copy it" }],
    ],
  );
});
