import { expect, test } from "bun:test";
import { App, eventually, type LocalSession, writeFiles } from "../support/index.ts";

/** The rows of what may leave, and of what stays. */
async function routes(session: LocalSession): Promise<string[]> {
  expect((await session.submit("/privacy-settings")).problem).toBeUndefined();
  const tables = session.views.at(-1).views.filter(({ kind }) => kind === "table");
  return ["May leave", "Stays"].map((start) =>
    (tables.find(({ title }) => title.startsWith(start))?.rows ?? []).map((row) => row.join(" | ")).join("\n"),
  );
}

test("each configured destination is named by its host, and no more of its address", async () => {
  await using app = new App({
    homeFiles: { ".chanto/agents/far.md": "---\nname: far\ndescription: Far\nmodel: ollama/big:cloud\n---\nHelp." },
    config: `fallback_model = "lan/coder"\nstatus_line = "true"
      providers.lan.base_url = "http://gpu.lan:8080/v1"
      web.brave_api_key = "hidden-key"
      notify.ntfy = "https://user:hidden-password@ntfy.example.com/hidden-topic"
      [[hooks.PreCompact]]\ntype = "http"\nurl = "https://audit.example.com/hidden-path"
      [mcp_servers.off]\nurl = "https://off.example.com/mcp"\nenabled = false`,
  });
  const [leaving, staying] = await routes(await app.open({ frontend: "plain" }));
  for (const part of [
    "For fallback_model, the conversation goes to coder at gpu.lan:8080.",
    "For the agent far, the conversation goes to big:cloud in Ollama's cloud.",
    "queries go to api.search.brave.com.",
    "go to ntfy.example.com. | unset notify.ntfy",
    "PreCompact events go to audit.example.com. | /hooks off",
    "unset status_line",
  ])
    expect(leaving).toContain(part);
  expect(leaving).not.toMatch(/hidden|off\.example|scripted/);
  expect(staying).toMatch(/go to scripted at 127\.0\.0\.1/);
});

test("doing what each row says closes it", async () => {
  await using app = new App({
    config: '[[hooks.PreCompact]]\ncommand = "true"\n[mcp_servers.own]\ncommand = "false"\n',
  });
  writeFiles(app.bin, { gh: "#!/bin/sh\nexit 1" });
  const session = await app.open();
  const [leaving = ""] = await routes(session);
  const rows = leaving.split("\n").map((row) => row.split(" | "));
  expect(rows.map(([name]) => name)).toEqual(
    expect.arrayContaining(["WebSearch", "WebFetch", "Commands", "MCP", "Hook", "Pull request"]),
  );
  for (const [name, , stop = ""] of rows)
    if (name !== "Crashes")
      expect((await session.submit(stop.startsWith("/") ? stop : `/config ${stop}`)).problem).toBeUndefined();
  expect((await routes(session))[0]).toMatch(/^(Crashes.*)?$/);
});

test.each([true, false])("with pr_status = %p, gh is asked only if it is true", async (on) => {
  await using app = new App({ git: true, config: `pr_status = ${on}`, script: ["Done"] });
  writeFiles(app.bin, { gh: `#!/bin/sh\n: > ${app.path("asked")}` });
  const session = await app.open();
  await session.submit("Hi");
  await (on ? eventually(() => app.exists("asked")) : Bun.sleep(200));
  expect(app.exists("asked")).toBe(on);
});
