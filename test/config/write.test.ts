import { expect, test } from "bun:test";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { valueAt } from "../../src/config/merge.ts";
import { editToml } from "../../src/config/toml-edit.ts";
import { replaceFile, saveSetting } from "../../src/config/write.ts";
import { forAll, Scratch } from "../support/index.ts";

test.each([
  ["", "a", 1, "a = 1\n"],
  ['# top\na  =  "x # y" # why\nb = 2', "a", "z", '# top\na  =  "z" # why\nb = 2'],
  ["a = 1\n\n# about t\n[t]\nb = 2\n", "c", true, "a = 1\nc = true\n\n# about t\n[t]\nb = 2\n"],
  ["[t]\nb = 2\n", "c", 1, "c = 1\n\n[t]\nb = 2\n"],
  ["[t]\nb = [\n  1, # ]\n]\n[u]\n", "t.c", ["x"], '[t]\nb = [\n  1, # ]\n]\nc = ["x"]\n[u]\n'],
  ["a = 1", "t.b", 2, "a = 1\n\n[t]\nb = 2\n"],
  ["t = { a = 1 } # c\n", "t.b", 2, "t = { a = 1, b = 2 } # c\n"],
  ["t.a = 1\n[u]\n", "t.b", 2, "t.a = 1\nt.b = 2\n[u]\n"],
  ['s = """\n[t]\na = 1\n"""\n', "a", 2, 's = """\n[t]\na = 1\n"""\na = 2\n'],
  ["\uFEFFa = 1\r\n", "b", 2, "\uFEFFa = 1\r\nb = 2\r\n"],
  ["a = 1\nb = 2\n", "a", undefined, "b = 2\n"],
  ["[t] # c\na = 1\nb = 2\n", "t", { a: 3, c: 4 }, "[t] # c\na = 3\nc = 4\n"],
])("%j with %s = %j", (text, key, value, edited) => {
  expect(editToml(text, key.split("."), value)).toBe(edited);
});

test("any run of edits keeps every comment and the last value of each key", async () => {
  const start =
    "# one\nx = 1 # two\ni = { x = 1 }\nd.x = 1\n\n[t] # three\n\"y.z\" = '''#\n'''\n[t.u]\n# four\nx = [1,\n2]\n[[list]]\nx = 1";
  await forAll(150, (random) => {
    let text = start;
    const expected = new Map();
    for (let edits = 0; edits < 8; edits++) {
      const path = [
        ...random.pick([[], ["i"], ["d"], ["t"], ["t", "u"], ["new", "deep"]]),
        random.pick(["x", "y.z", "w"]),
      ];
      const value = random.pick([undefined, random.text(8), random.int(0, 9), [random.text(3)], { k: true }]);
      text = editToml(text, path, value);
      expected.set(JSON.stringify(path), value);
    }
    for (const [path, value] of expected) expect(valueAt(parse(text), JSON.parse(path))).toEqual(value);
    for (const comment of ["# one", "# two", "# three", "# four"]) expect(text).toContain(comment);
  });
});

test("a new user file is private, and a linked one stays linked", async () => {
  await using scratch = new Scratch({ files: { "dotfiles.toml": "# mine\n", ".chanto/": "" } });
  using _ = scratch.enter();
  expect(statSync(saveSetting("user", "model", "m")).mode & 0o777).toBe(0o600);
  expect(readdirSync(scratch.chantoHome)).toEqual(["config.toml"]);

  symlinkSync(scratch.path("dotfiles.toml"), scratch.path(".chanto/config.toml"));
  expect(lstatSync(saveSetting("project", "model", "m", scratch.project)).isSymbolicLink()).toBe(true);
  expect(scratch.read("dotfiles.toml")).toBe('# mine\nmodel = "m"\n');
});

test("a file that cannot be parsed is left as it is", async () => {
  await using scratch = new Scratch({ homeFiles: { ".chanto/config.toml": "a = " } });
  using _ = scratch.enter();
  expect(() => saveSetting("user", "model", "m")).toThrow("config.toml");
  expect(readFileSync(join(scratch.chantoHome, "config.toml"), "utf8")).toBe("a = ");
});

test("a file keeps the parts of its mode that the umask would take away", async () => {
  await using scratch = new Scratch({ files: { ".chanto/config.toml": "" } });
  chmodSync(scratch.path(".chanto/config.toml"), 0o666);
  expect(statSync(saveSetting("project", "model", "m", scratch.project)).mode & 0o777).toBe(0o666);
});

test("a replacement that fails leaves no draft behind", async () => {
  await using scratch = new Scratch({ files: { "folder/taken/": "" } });
  expect(() => replaceFile(scratch.path("folder/taken"), "key")).toThrow();
  expect(readdirSync(scratch.path("folder"))).toEqual(["taken"]);
});
