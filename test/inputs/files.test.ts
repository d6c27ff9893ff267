import { expect, test } from "bun:test";
import { readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { readTable } from "../../src/config/read.ts";
import { saveSetting } from "../../src/config/write.ts";
import { readJobs } from "../../src/features/runner/jobs.ts";
import { encode } from "../../src/platform/encoding.ts";
import { App, needs, Scratch } from "../support/index.ts";
import { tryFile, USER_FILES } from "./user-files.ts";

const capped = needs("prlimit", "mkfifo");
const SLOW_MS = 60_000;
const vast = (_, path) => [writeFileSync(path, ""), truncateSync(path, 4e9)];

for (const [kind, { text, flag, pipe = flag, shows = "café" }] of Object.entries(USER_FILES)) {
  capped(
    `${kind}: reads as Windows saves it, and is refused by name when vast, endless or a pipe`,
    async () => {
      const windows = encode({ text: text.replaceAll("\n", "\r\n"), encoding: "utf-16le" });
      expect((await tryFile(kind, (_, path) => writeFileSync(path, windows))).effect).toContain(shows);
      expect((await tryFile(kind, vast)).said).toMatch(/it is over \d+ [KM]B/);
      // A flag may name a pipe or a device, and waits for it.
      const special = pipe ? (_, path) => symlinkSync("/dev/zero", path) : (_, path) => Bun.spawnSync(["mkfifo", path]);
      expect((await tryFile(kind, special)).said).toContain(flag ? "it is over 10 MB" : "it is not a regular file");
    },
    SLOW_MS,
  );
}

test.each(["utf-8-bom", "utf-16le", "utf-16be", "windows-1252"])(
  "a setting saved in a %s file keeps its encoding",
  async (encoding) => {
    const saved = (model) => encode({ text: `# café\r\nmodel = "${model}"\r\n`, encoding });
    await using scratch = new Scratch({ files: { ".chanto/config.toml": saved("a") } });
    const path = saveSetting("project", "model", "é", scratch.project);
    expect([readFileSync(path), readTable(path)]).toEqual([saved("é"), { model: "é" }]);
  },
);

test.each([
  ["a.json", '{\n  "a": 1\n  "key": 2\n}', "it is not valid JSON at line 3: comma expected"],
  ["a.json", "```json\n{}\n```", "at line 1: invalid symbol (remove the code fence)"],
  ["a.json", "{\n“a”: 1}", "at line 2: invalid symbol (the line has curly quotes"],
  ["a.json", "[".repeat(500_000), "it is nested too deeply"],
  ["a.toml", "a = 1\nb =\u00a02", "(the line has a no-break space"],
  ["a.toml", "# a\rb = 2\r", "(its lines end in CR alone"],
])("a syntax error names its place and cause %#", async (name, text, message) => {
  await using scratch = new Scratch({ files: { [name]: text } });
  expect(() => readTable(scratch.path(name))).toThrow(message);
});

test("an allow rule with a no-break space is reported", async () => {
  await using app = new App({ config: '[permissions]\nallow = ["Edit(my\u00a0notes/**)"]', script: ["Hello."] });
  expect((await app.print("hi")).stderr).toMatch(/allow rule "Edit\(my\snotes.*config\.toml.* has a no-break/);
});

test("a job's name may have its accent as a separate character", async () => {
  await using scratch = new Scratch({ files: { ".chanto/runner.toml": '[[job]]\nname = "cafe\u0301"\nprompt = "x"' } });
  expect(readJobs(scratch.project)).toMatchObject([{ name: "caf\u00e9" }]);
});

test("a theme's file may end in capitals", async () => {
  await using app = new App({ homeFiles: { ".chanto/themes/mine.TOML": 'base = "nord"' } });
  expect((await app.print("/theme mine")).stdout).toStartWith("The theme is mine");
});
