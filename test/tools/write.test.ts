import { expect, test } from "bun:test";
import { chmodSync, linkSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { writeFiles } from "../../src/workspace/files/write.ts";
import { Scratch } from "../support/scratch.ts";
import { Workbench } from "./workbench.ts";

test("an edit through a symbolic link changes the target and keeps the link", async () => {
  await using bench = await Workbench.open({ files: { "real/a": "one" } });
  symlinkSync("real/a", bench.path("link"));
  symlinkSync("real/new", bench.path("dangling"));
  await bench.edit("link", "one", "two");
  await bench.call("Write", { file_path: "dangling", content: "made" });
  expect([bench.read("real/a"), bench.read("real/new")]).toEqual(["two", "made"]);
  expect(["link", "dangling"].map((name) => readlinkSync(bench.path(name)))).toEqual(["real/a", "real/new"]);
});

test("an edit shows under every hard link, and leaves no scratch file", async () => {
  await using bench = await Workbench.open({ files: { a: "a long first text" } });
  linkSync(bench.path("a"), bench.path("b"));
  await bench.edit("a", "a long first", "short");
  expect(bench.read("b")).toBe("short text");
  expect(readdirSync(bench.project).sort()).toEqual(["a", "b"]);
});

test.each([0o755, 0o600, 0o666])("an edit keeps mode %d", async (mode) => {
  await using bench = await Workbench.open({ files: { a: "one" } });
  chmodSync(bench.path("a"), mode);
  await bench.edit("a", "one", "two");
  expect([bench.read("a"), statSync(bench.path("a")).mode & 0o777]).toEqual(["two", mode]);
});

test("when a later write fails, the earlier ones are taken back", async () => {
  await using scratch = new Scratch({ files: { changed: "old", deleted: "old" } });
  const bytes = Buffer.from("new");
  const writes = [
    { path: scratch.path("changed"), bytes },
    { path: scratch.path("deleted"), bytes: undefined },
    { path: scratch.path("created"), bytes },
    { path: scratch.path("vanished"), bytes: undefined },
  ];
  expect(() => writeFiles(writes)).toThrow("No file was changed");
  expect(readdirSync(scratch.project).sort()).toEqual(["changed", "deleted"]);
  expect([scratch.read("changed"), scratch.read("deleted")]).toEqual(["old", "old"]);
});

test.each(["plain", "linked"])("running out of space leaves a %s file whole", async (name) => {
  await using scratch = new Scratch({ files: { plain: "old", linked: "old" } });
  linkSync(scratch.path("linked"), scratch.path("twin"));
  const script = `import { writeFiles } from ${JSON.stringify(import.meta.resolve("../../src/workspace/files/write.ts"))};
    writeFiles([{ path: ${JSON.stringify(scratch.path(name))}, bytes: Buffer.alloc(1e6, "x") }]);`;
  // A limit on file size fails a write part way through, as a full disk does.
  const limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 100; exec "$@"', "sh", process.execPath, "--eval", script];
  const { stderr } = Bun.spawnSync(limited, { env: scratch.env });
  expect(stderr.toString()).toMatch(/Could not write \/.*EFBIG/);
  expect(scratch.read(name)).toBe("old");
  expect(readdirSync(scratch.project).sort()).toEqual(["linked", "plain", "twin"]);
});
