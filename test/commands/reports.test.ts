import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { releaseNotes } from "../../src/features/release-notes/notes.ts";
import { FakeClock } from "../support/fake-clock.ts";
import { App, call, fail, writeFiles } from "../support/index.ts";

const SECRET = "deploy-5ecret-0123456";
const HOUR_MS = 3_600_000;

function logOf(app: App): string {
  const folder = join(app.chantoHome, "logs");
  return readdirSync(folder)
    .filter((name) => name.endsWith(".log"))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");
}

test("a report is what was previewed: redacted, private, with the last 20 warnings and no conversation", async () => {
  await using app = new App({
    script: ["A private reply"],
    env: { DEPLOY_TOKEN: SECRET },
    config: "secrets.redact = false",
  });
  const old = Array.from({ length: 30 }, (_, n) =>
    JSON.stringify({ event: "retry", level: "warning", n, message: SECRET }),
  );
  const day = new Date().toISOString().slice(0, 10);
  writeFiles(app.chantoHome, { [`logs/chanto-${day}.log`]: `${old.join("\n")}\n{"level":"error","torn\n` });
  const session = await app.open({}, [true]);
  await session.submit("A private prompt");
  const hits = app.server.hits.length;
  await session.submit(`/bug It printed ${SECRET} in ${app.home}/x`);

  const folder = join(app.chantoHome, "feedback");
  const path = join(folder, readdirSync(folder)[0]);
  const report = readFileSync(path, "utf8");
  expect(session.views[0].text).toBe(report);
  expect(report).toContain("It printed [REDACTED:DEPLOY_TOKEN] in ~/x");
  expect(report).toMatch(/Chanto \d.*Model: openai\/scripted.*Mode: default/s);
  expect([...report.matchAll(/ n=(\d+)/g)].map(([, n]) => Number(n))).toEqual(
    Array.from({ length: 20 }, (_, n) => n + 10),
  );
  expect(report).not.toMatch(new RegExp(`private|127\\.0\\.0\\.1|${SECRET}`));
  expect([statSync(path).mode & 0o777, app.server.hits.length]).toEqual([0o600, hits]);
});

test("a bare /feedback asks for the text, and a discarded report is not kept", async () => {
  await using app = new App();
  const session = await app.open({}, ["Too slow", false]);
  await session.submit("/feedback");
  expect(session.views[0].text).toContain("Too slow");
  expect(existsSync(join(app.chantoHome, "feedback"))).toBe(false);
  expect((await app.print("/feedback")).stderr).toContain("Usage: /feedback");
});

test("diagnostics add timings and redacted errors to every session's log, and no content", async () => {
  const turn = [call("Read", { file_path: "private.txt" }), fail(400, `No ${SECRET} here`)];
  await using app = new App({
    files: { "private.txt": "private words" },
    env: { DEPLOY_TOKEN: SECRET },
    script: [...turn, ...turn, ...turn],
  });
  const DETAIL = /first-token|call-start|rss_mb|"message"/;
  await app.print("private prompt");
  expect(logOf(app)).not.toMatch(DETAIL);

  expect((await app.run(["diagnostics", "on"])).stdout).toContain("are on until");
  await app.print("private prompt");
  const verbose = logOf(app);
  expect(verbose).toMatch(
    /"prompt","bytes":14.*"first-token","ms":\d+.*"call-start","tool":"Read","fields":\["file_path"\]/s,
  );
  expect(verbose).toContain("No [REDACTED:DEPLOY_TOKEN] here");
  expect(verbose).not.toContain("private");

  await app.run(["diagnostics", "off"]);
  await app.print("private prompt");
  expect(logOf(app).slice(verbose.length)).toContain('"call"');
  expect(logOf(app).slice(verbose.length)).not.toMatch(DETAIL);
});

test("diagnostics end after 24 hours, in a session that stays open", async () => {
  using clock = new FakeClock("2030-01-01T12:00:00Z");
  await using app = new App({ otherwise: "Done" });
  const session = await app.open();
  await session.submit("/diagnostics on");
  const seen = [];
  for (const hours of [23.9, 0.2]) {
    clock.sleep(hours * HOUR_MS);
    const before = logOf(app).length;
    await session.submit("Hi");
    await session.submit("/diagnostics status");
    seen.push([logOf(app).slice(before).includes("first-token"), /are (on|off)/.exec(session.views.at(-1).text)?.[1]]);
  }
  expect(seen).toEqual([
    [true, "on"],
    [false, "off"],
  ]);
});

test("release notes come newest last, or for one version", () => {
  const changelog = "# Changelog\n\n## 0.2.0\n\nNew.\n\n### Fixes\n\n## 0.1.0\n\nOld.\n";
  expect(releaseNotes("", changelog)).toMatch(/^## 0\.1\.0\s+Old\.\s+## 0\.2\.0\s+New\.\s+### Fixes/);
  expect(releaseNotes("v0.1.0", changelog)).toBe("## 0.1.0\n\nOld.\n");
  expect(() => releaseNotes("0.3.0", changelog)).toThrow("no notes for 0.3.0");
});
