import { expect, test } from "bun:test";
import { join, relative } from "node:path";
import manifest from "../../package.json";
import { ROOT } from "../../scripts/build.ts";
import { thirdPartyNotices } from "../../scripts/release/notices.ts";
import { ripgrep } from "../../src/platform/ripgrep.ts";
import { Scratch } from "../support/index.ts";

const entrypoints = ["src/main.ts", "scripts/build.ts", ...new Bun.Glob("src/**/*.worker.ts").scanSync(ROOT)];

test("the package ships every file and declares every package that a build needs", async () => {
  const { metafile } = await Bun.build({
    entrypoints: entrypoints.map((entry) => join(ROOT, entry)),
    target: "bun",
    packages: "external",
    splitting: true,
    metafile: true,
  });
  const shipped = [...manifest.files, "package.json"];
  const files = Object.keys(metafile.inputs).map((input) => relative(ROOT, input));
  expect(files).toContain("src/features/upgrade/install.ts");
  expect(files.filter((file) => !shipped.some((name) => `${file}/`.startsWith(`${name}/`)))).toEqual([]);

  const imported = Object.values(metafile.inputs).flatMap(({ imports }) => imports.filter((one) => one.external));
  const forDevelopment = Object.keys(manifest.devDependencies);
  expect(imported.map(({ path }) => path)).toContain("zod");
  expect(imported.filter(({ path }) => forDevelopment.some((name) => `${path}/`.startsWith(`${name}/`)))).toEqual([]);
});

test("no script makes npm prepare a git clone, which breaks a global install", () => {
  const preparing = /^(?:build|prepare|prepack|(?:pre|post)?install)$/;
  expect(Object.keys(manifest.scripts).filter((name) => preparing.test(name))).toEqual([]);
});

test("the notices cover what was bundled, and no more", async () => {
  const library = `node_modules/@opentui/core-${process.platform}-${process.arch}/index.bun.js`;
  const inputs = ["src/main.ts", library, "node_modules\\zod\\index.js", "node_modules/@shikijs/langs/dist/hcl.mjs"];
  const notices = thirdPartyNotices(ROOT, inputs);
  for (const text of [process.versions.webkit, "ffmpeg.org/releases", "GNU LESSER", "Colin McDonnell", "MPL-2.0"])
    expect(notices).toContain(text);
  for (const text of ["PDF.js", "Andrew Gallant", ROOT]) expect(notices).not.toContain(text);
});

test("something bundled without a known licence stops the release", async () => {
  await using scratch = new Scratch({ files: { "node_modules/bare/package.json": '{ "name": "bare" }' } });
  expect(() => thirdPartyNotices(scratch.project, ["node_modules/bare/index.js"])).toThrow("bare is bundled");
  expect(() => thirdPartyNotices(ROOT, ["node_modules/@opentui/core/tree-sitter-go.wasm"])).toThrow("Add the licence");
  expect(() => thirdPartyNotices(ROOT, ["node_modules/@shikijs/langs/dist/glsl.mjs"])).toThrow("no known licence");
});

test("every grammar that is bundled has its licence's text", async () => {
  const entrypoints = [join(ROOT, "src/view/highlight/languages.ts")];
  const { metafile } = await Bun.build({ entrypoints, splitting: true, metafile: true });
  const notices = thirdPartyNotices(ROOT, Object.keys(metafile.inputs));
  for (const text of [
    /grammars: toml\n.*Permission to copy, use/s,
    /grammars: yaml\n.*FichteFoll/s,
    /grammars: .*cpp-macro/,
  ])
    expect(notices).toMatch(text);
  expect(notices).not.toMatch(/glsl/i);
});

test("the crates' licences are those of the ripgrep that is embedded", async () => {
  const lines = [];
  await ripgrep(["--version"], { cwd: ROOT, separator: "\n", onRecord: (line) => lines.push(line) > 0 });
  const notices = thirdPartyNotices(ROOT, [`node_modules/@vscode/ripgrep-${process.platform}-${process.arch}/bin/rg`]);
  for (const text of [/^ripgrep [\d.]+/.exec(lines[0])[0], "regex-automata", "University of Cambridge", "Jason Evans"])
    expect(notices).toContain(text);
});
