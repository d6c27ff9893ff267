import { expect, test } from "bun:test";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { App, type Files, needs, writeFiles } from "../support/index.ts";
import { document, shown } from "./support.ts";

const HOOKS = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "touch stopped" }] }] } });

function plugin(folder: string, version = "1.0.0"): Files {
  return {
    [`${folder}/.claude-plugin/plugin.json`]: JSON.stringify({ name: "p", version }),
    [`${folder}/commands/hi.md`]: `Version ${version} in $\{CLAUDE_PLUGIN_ROOT}`,
    [`${folder}/skills/tidy/SKILL.md`]: "Tidy",
    [`${folder}/agents/qa.md`]: document("name: qa\ndescription: d", "x"),
    [`${folder}/output-styles/calm.md`]: "Calm",
  };
}

function market(source: unknown = "./p", name = "p"): Files {
  return { ".claude-plugin/marketplace.json": JSON.stringify({ name: "mk", plugins: [{ name, source }] }) };
}

test("--plugin-dir takes a folder of plugins, even with --bare", async () => {
  await using app = new App({ files: plugin("all/p") });
  const session = await app.open({ bare: true, pluginDirs: [app.path("all")] });
  expect(await session.client.send("extensions")).toMatchObject({
    skills: ["p:tidy"],
    agents: expect.arrayContaining([{ name: "p:qa", description: "d" }]),
    plugins: [{ name: "p", path: app.path("all/p") }],
    outputStyles: expect.arrayContaining(["p:calm"]),
  });
});

test("a manifest's commands replace the usual folder, and no path may leave the plugin", async () => {
  await using app = new App({
    files: {
      ...plugin("a"),
      "a/.claude-plugin/plugin.json": '{"name":"a","commands":["./extra/one.md"]}',
      "a/extra/one.md": "One",
      "b/.claude-plugin/plugin.json": '{"name":"b","skills":"../a/skills"}',
    },
  });
  const session = await app.open({ pluginDirs: [app.path("a"), app.path("b")] });
  const names = (await session.client.send("commands")).map(({ name }) => name);
  expect(names.filter((name) => name.includes(":"))).toEqual(["a:tidy", "a:one"]);
  expect(session.notices).toEqual([expect.stringContaining("../a/skills, which is outside its folder")]);
});

test("a plugin goes from a git marketplace through install, update, disable and uninstall", async () => {
  await using app = new App({ git: true, files: { ...market(), ...plugin("p") }, script: ["ok", "ok"] });
  const session = await app.open();
  expect(await shown(session, `/plugin marketplace add file://${app.project}`)).toBe("Added mk, with 1 plugin.");
  expect(await shown(session, "/plugin install p@mk")).toBe("Installed p@mk 1.0.0.");
  await session.submit("/p:hi");
  expect(app.server.last.userText).toContain(`Version 1.0.0 in ${app.chantoHome}/plugins/cache/mk/p/1.0.0`);

  app.write(plugin("p", "2.0.0"));
  app.git("commit", "-am", "Next");
  await session.submit("/plugin marketplace update");
  await session.submit("/plugin install p");
  expect(readdirSync(join(app.chantoHome, "plugins/cache/mk/p"))).toEqual(["2.0.0"]);

  await session.submit("/plugin disable p");
  expect(await shown(session, "/plugins")).toMatch(/p@mk\s+2.0.0\s+disabled/);
  expect((await session.submit("/p:hi")).outcome).toBe("failed");
  await session.submit("/plugin uninstall p");
  await session.submit("/plugin marketplace remove mk");
  expect(await shown(session, "/plugin")).toStartWith("No plugins");
  for (const folder of ["cache/mk/p", "marketplaces"])
    expect(readdirSync(join(app.chantoHome, "plugins", folder))).toEqual([]);
});

test("a plugin that runs something is installed only with consent", async () => {
  await using app = new App({ files: { ...market(), ...plugin("p"), "p/hooks/hooks.json": HOOKS }, script: ["ok"] });
  const session = await app.open({}, [false]);
  await session.submit("/plugin marketplace add .");
  expect(await shown(session, "/plugin install p")).toBe("p@mk was not installed.");
  const refused = await app.run(["plugin", "install", "p@mk"]);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/touch stopped.*\nAdd --yes/)]);
  expect(existsSync(join(app.chantoHome, "plugins/cache"))).toBe(false);

  expect((await app.run(["plugin", "install", "p@mk", "--yes"])).code).toBe(0);
  await session.submit("/reload");
  await session.submit("hi");
  expect(app.exists("stopped")).toBe(true);
  await session.submit("/plugin marketplace remove mk");
  expect(app.exists("p/commands/hi.md")).toBe(true);
});

test("links, and sources or names that lead elsewhere, are refused", async () => {
  await using app = new App({ files: { ...market(), ...plugin("p") } });
  symlinkSync(app.home, app.path("p/skills/home"));
  const session = await app.open();
  await session.submit("/plugin marketplace add .");
  expect(await shown(session, "/plugin install p")).toContain("skills/home is a symbolic link");
  app.write(market("../home"));
  expect(await shown(session, "/plugin install p")).toContain("outside its folder");
  app.write(market("./p", "../x"));
  expect(await shown(session, "/plugin install ../x")).toContain("not a valid name");
});

test("a plugin can be a folder of another repository, at a fixed commit", async () => {
  await using app = new App({ git: true, files: plugin("tools/p") });
  const sha = app.git("rev-parse", "HEAD");
  app.write(plugin("tools/p", "2.0.0"));
  app.git("commit", "-am", "Next");
  app.write(market({ source: "git-subdir", url: `file://${app.project}`, path: "tools/p", sha }));
  const session = await app.open();
  await session.submit("/plugin marketplace add .");
  expect(await shown(session, "/plugin install p")).toBe("Installed p@mk 1.0.0.");
});

needs("npm")("a plugin can be an npm package, in a marketplace that is one file at a URL", async () => {
  const tarball = await new Bun.Archive(
    { ...plugin("package"), "package/package.json": '{"name":"pkg","version":"1.0.0"}' },
    { compress: "gzip" },
  ).bytes();
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const { origin, pathname } = new URL(request.url);
      if (pathname === "/pkg.tgz") return new Response(tarball);
      if (pathname === "/mk.json")
        return new Response(Object.values(market({ source: "npm", package: "pkg", registry: origin }))[0]);
      const versions = { "1.0.0": { name: "pkg", version: "1.0.0", dist: { tarball: `${origin}/pkg.tgz` } } };
      return Response.json({ name: "pkg", "dist-tags": { latest: "1.0.0" }, versions });
    },
  });
  await using app = new App({ env: { npm_config_update_notifier: "false" } });
  const session = await app.open();
  await session.submit(`/plugin marketplace add ${server.url}mk.json`);
  expect(await shown(session, "/plugin install p")).toBe("Installed p@mk 1.0.0.");
});

test("Claude Code's plugin is enabled by a project only once that is trusted, and its files are left alone", async () => {
  await using app = new App({
    files: { ".claude/settings.json": '{"enabledPlugins":{"p@mk":true}}' },
    homeFiles: plugin(".claude/plugins/cache/mk/p/1.0.0"),
  });
  const installPath = join(app.home, ".claude/plugins/cache/mk/p/1.0.0");
  const record = { version: 2, plugins: { "p@mk": [{ scope: "user", installPath }] } };
  writeFiles(app.home, { ".claude/plugins/installed_plugins.json": JSON.stringify(record) });
  const session = await app.open({}, [false]);
  expect((await session.client.send("extensions")).plugins).toEqual([]);
  await session.submit("/trust");
  expect((await session.client.send("extensions")).plugins).toEqual([{ name: "p", path: installPath }]);
  expect(await shown(session, "/plugin uninstall p")).toContain("never changes its files");
  expect(existsSync(installPath)).toBe(true);
});

test("a marketplace that a trusted project names is fetched when its plugin is installed", async () => {
  const settings = { extraKnownMarketplaces: { mk: { source: { source: "directory", path: "./" } } } };
  await using app = new App({
    files: { ".claude/settings.json": JSON.stringify(settings), ...market(), ...plugin("p") },
  });
  const session = await app.open({}, [false]);
  expect(await shown(session, "/plugin install p@mk")).toContain("There is no plugin p@mk");
  await session.submit("/trust");
  expect(await shown(session, "/plugin marketplace list")).toContain("Not fetched");
  expect(await shown(session, "/plugin install p@mk")).toContain("Installed p@mk 1.0.0.");
});
