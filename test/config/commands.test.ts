import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { App } from "../support/index.ts";

const files = { ".chanto/config.toml": "max_turns = 7\n" };
const userFile = (app) => readFileSync(join(app.chantoHome, "config.toml"), "utf8");

async function maxTurns(session) {
  await session.submit("/config max_turns");
  return session.views.at(-1).text.split("  ")[0];
}

test("trust is asked for once, applies at once, and is remembered", async () => {
  await using app = new App({ files });
  const first = await app.open({}, [true]);
  expect(first.all("interaction")[0].interaction.view.text).toContain(".chanto/config.toml (max_turns)");
  expect([await maxTurns(first), first.notices]).toEqual(["max_turns = 7", []]);

  const second = await app.open();
  expect([await maxTurns(second), second.all("interaction")]).toEqual(["max_turns = 7", []]);
  await second.submit("/trust off");
  expect(await maxTurns(second)).toBe("max_turns = 500");
});

test("a refusal is remembered too, and what stays off is named", async () => {
  await using app = new App({ files });
  await app.open({}, [false]);
  const later = await app.open();
  expect([await maxTurns(later), later.all("interaction")]).toEqual(["max_turns = 500", []]);
  expect(later.notices).toEqual([expect.stringContaining(".chanto/config.toml (max_turns)")]);
});

test("a folder with nothing to enable asks nothing, and asks once it gains something", async () => {
  await using app = new App();
  expect((await app.open()).all("interaction")).toEqual([]);
  app.write(files);
  expect((await app.open({}, [true])).all("interaction")).toHaveLength(1);
});

test("in print mode an untrusted project cannot redirect the model, and --trust lasts one run", async () => {
  await using app = new App({ files: { ".chanto/config.toml": 'model = "projects"' }, script: ["a", "b", "c"] });
  expect((await app.print("hi")).stderr).toContain("not trusted, so Chanto skipped .chanto/config.toml (model)");
  expect((await app.print("hi", "--trust")).stderr).not.toContain("not trusted");
  await app.print("hi");
  expect(app.server.requests.map(({ model }) => model)).toEqual([app.server.model, "projects", app.server.model]);
});

test("/config saves a value of the right type and keeps comments", async () => {
  await using app = new App({ config: "# keep\n" });
  const session = await app.open();
  for (const change of [
    "max_turns=9",
    "status_line echo 'a' #b",
    "theme 1984",
    "permissions.deny Bash(rm -rf:*)",
    "primer false",
    "--unset primer",
  ])
    expect((await session.submit(`/config ${change}`)).outcome).toBe("completed");
  expect(userFile(app)).toContain("# keep\n");
  expect(Bun.TOML.parse(userFile(app))).toMatchObject({
    max_turns: 9,
    status_line: "echo 'a' #b",
    theme: "1984",
    permissions: { deny: ["Bash(rm -rf:*)"] },
  });
  expect(userFile(app)).not.toContain("primer");
  expect(await maxTurns(session)).toBe("max_turns = 9");
});

test("/config saves nothing that would stop Chanto from starting", async () => {
  await using app = new App();
  const before = userFile(app);
  const session = await app.open();
  for (const [change, message] of [
    ["max_turn 3", "Did you mean max_turns?"],
    ["max_turns few", "expected number"],
    ["profile none", 'no profile "none"'],
  ])
    expect((await session.submit(`/config ${change}`)).problem.message).toContain(message);
  expect(userFile(app)).toBe(before);
});

test("/config says when the saved value is not the one in force, and never shows a key", async () => {
  await using app = new App({ config: 'api_key = "s3cret"\n' });
  const session = await app.open({ frontend: "plain" });
  await session.submit("/config --local max_turns 3");
  expect(session.views.at(-1).text).toContain("not trusted");
  await session.submit("/config");
  expect(JSON.stringify(session.views)).toContain("api_key");
  expect(JSON.stringify(session.views)).not.toContain("s3cret");
});

test("bare /config lets the user pick a setting and its value", async () => {
  await using app = new App();
  const session = await app.open({}, [{ values: ["primer"] }, { values: ["false"] }]);
  await session.submit("/config");
  expect(userFile(app)).toContain("primer = false");
});

test("/config shows a list that it cuts down, and refuses what no project may set", async () => {
  await using app = new App({
    files: { ".chanto/config.local.toml": '\ufeff[permissions]\r\ndeny = ["Bash(rm:*)"]\r\n' },
  });
  const session = await app.open();
  await session.submit('/config --local permissions.deny ["Bash(rm:*)", "WebFetch"]');
  expect(session.views.at(-1).text).not.toContain("replaces");
  await session.submit("/config --local permissions.deny WebSearch");
  expect(session.views.at(-1).text).toContain('which was ["Bash(rm:*)", "WebFetch"]');
  for (const change of ["upgrade_url /srv/chanto", "mode bypassPermissions"])
    expect((await session.submit(`/config --project ${change}`)).problem.message).toContain("a project cannot set");
  expect(app.exists(".chanto/config.toml")).toBe(false);
});

test("a signed URL and a key among a server's arguments are masked", async () => {
  await using app = new App({
    config: `upgrade_url = "https://files.test/c?sv=1&sig=s3cret"
[mcp_servers.m]
command = "true"
args = ["--token", "s3cret", "--api-key=s3cret", "--port", "4711"]`,
  });
  for (const words of [["config"], ["--dump-config"], ["doctor", "--json"]]) {
    const { stdout } = await app.run(words);
    expect(stdout).toContain("files.test");
    expect(stdout).not.toContain("s3cret");
  }
  expect((await app.run(["config", "mcp_servers"])).stdout).toContain("4711");
});
