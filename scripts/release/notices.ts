import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { grammars, injections } from "tm-grammars";
import { ancestors } from "../../src/platform/paths.ts";
import { ROOT } from "../build.ts";

interface Notice {
  title: string;
  text: string;
}

interface Manifest {
  name: string;
  version: string;
  license?: string;
  dependencies?: Record<string, string>;
}

const NOTICE_FILE = /^(?:licen[cs]e|copying|notice|authors|patents)|-source\.md$/i;

/** These are published with their dependencies already bundled in. */
const PREBUNDLED = ["@opentui/core", "markdown-it"];

const read = (...path: string[]): string => readFileSync(join(...path), "utf8").trim();
const licence = (name: string): string => read(import.meta.dir, "licenses", name);
const mit = (holder: string): string => `MIT License\n\nCopyright (c) ${holder}\n\n${licence("MIT")}`;
const manifestOf = (folder: string): Manifest => JSON.parse(read(folder, "package.json"));

const RIPGREP = /\/bin\/rg(?:\.exe)?$/;

/** What the repositories of these grammars grant, which tm-grammars does not record. */
const GRAMMAR_LICENCES: Record<string, string> = {
  toml: licence("TextMate"),
  yaml: mit("2015 FichteFoll <fichtefoll2@googlemail.com>"),
};

/** Others' work that a package carries without its licence, by the file that brings it in. */
const CARRIED: [file: RegExp, title: string, text: string][] = [
  [RIPGREP, "ripgrep (https://github.com/BurntSushi/ripgrep), with its crates", licence("ripgrep")],
  [RIPGREP, "Rust's standard library", mit("The Rust Project Contributors")],
  [/ripgrep-linux-\w+\/bin\/rg$/, "musl, in ripgrep", mit("2005-2020 Rich Felker, et al.")],
  [
    /unpdf\/dist\/pdfjs/,
    "PDF.js, by the Mozilla Foundation (https://github.com/mozilla/pdf.js)",
    licence("Apache-2.0"),
  ],
  [/tree-sitter-javascript\.wasm$/, "tree-sitter-javascript", mit("2014 Max Brunsfeld")],
  [/tree-sitter-(?:typescript|tsx)\.wasm$/, "tree-sitter-typescript", mit("2017 Max Brunsfeld")],
  [/tree-sitter-markdown(?:_inline)?\.wasm$/, "tree-sitter-markdown", mit("2021 Matthias Deiml")],
  [/tree-sitter-zig\.wasm$/, "tree-sitter-zig", mit("2024 Amaan Qureshi")],
];

const PREFACE = `Third-party software in Chanto

This executable contains the software below. Three parts are under the GNU LGPL: JavaScriptCore and TinyCC, in Bun, and
FFmpeg, in OpenTUI's native library. Their sections say where their source is. To use a changed Bun, build Chanto's
source with it: bun scripts/build.ts. To use a changed OpenTUI library, set OPENTUI_LIB_PATH to it.`;

/** The notices for an executable. `inputs` are the files that the bundler put in it, relative to `source`. */
export function thirdPartyNotices(source: string, inputs: string[]): string {
  const files = inputs.map((input) => input.replaceAll("\\", "/"));
  const unknown = files.find((file) => /node_modules.*-\w+\.wasm$/.test(file) && !isAccountedFor(file));
  if (unknown) throw new Error(`Add the licence of ${unknown} to scripts/release/notices.ts.`);
  const notices = [
    bunNotice(),
    ...CARRIED.filter(([pattern]) => files.some((file) => pattern.test(file))).map(([, title, text]) => ({
      title,
      text,
    })),
    ...packagesOf(source, files).map(packageNotice),
    ...grammarNotices(files),
  ];
  const rule = "=".repeat(100);
  return `${[PREFACE, ...notices.map(({ title, text }) => `${rule}\n${title}\n${rule}\n\n${text}`)].join("\n\n")}\n`;
}

function isAccountedFor(wasm: string): boolean {
  return wasm.includes("/web-tree-sitter/") || CARRIED.some(([pattern]) => pattern.test(wasm));
}

function bunNotice(): Notice {
  const page = read(ROOT, "node_modules/bun-types/docs/project/license.mdx");
  const statement = page.replace(/^---.*?---\s*/s, "").replace(/([ -])\1{3,}/g, "$1$1$1");
  const revisions = `Bun's source: https://github.com/oven-sh/bun, at ${Bun.revision}
WebKit's source: https://github.com/oven-sh/WebKit, at ${process.versions.webkit}`;
  return { title: `Bun ${Bun.version}`, text: [revisions, statement, mit("Oven"), licence("LGPL-2")].join("\n\n") };
}

function packagesOf(source: string, files: string[]): string[] {
  const folders = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const bundled = [...new Set(folders)]
    // Its notice is about every grammar that it has. Those that were bundled get their own.
    .filter((folder) => !folder.endsWith("/tm-grammars"))
    .map((folder) => join(source, folder));
  const inside = bundled.filter((folder) => PREBUNDLED.includes(manifestOf(folder).name)).flatMap(dependenciesOf);
  return [...new Set([...bundled, ...inside])].sort();
}

function dependenciesOf(folder: string): string[] {
  return Object.keys(manifestOf(folder).dependencies ?? {}).flatMap((name) => {
    const found = ancestors(folder)
      .map((above) => join(above, "node_modules", name))
      .find(existsSync);
    if (!found) throw new Error(`${name} is not installed.`);
    return [found, ...dependenciesOf(found)];
  });
}

function packageNotice(folder: string): Notice {
  const { name, version, license } = manifestOf(folder);
  const files = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file.`);
  const texts = files.sort().map((file) => `--- ${file} ---\n\n${read(folder, file)}`);
  return { title: `${name} ${version}${license ? ` (${license})` : ""}`, text: texts.join("\n\n") };
}

/** Shiki's grammars are those of tm-grammars, which keeps the licence of each. */
function grammarNotices(files: string[]): Notice[] {
  const names = new Set(
    files.flatMap((file) => /(?:@shikijs\/langs\/dist|tm-grammars\/grammars)\/(.*)\.\w+$/.exec(file)?.[1] ?? []),
  );
  const sections = read(ROOT, "node_modules/tm-grammars/NOTICE").split(/^={20,}$/m);
  const covers = (section: string, name: string): boolean =>
    /^Files: +(.*)/m.exec(section)?.[1]?.split(", ").includes(`${name}.json`) ?? false;
  const byText = Map.groupBy([...names].sort(), (name) => {
    const text = sections.find((section) => covers(section, name))?.replace(/^Files:.*/m, "") ?? GRAMMAR_LICENCES[name];
    if (!text) throw new Error(`The grammar ${name} is bundled, and has no known licence.`);
    return text;
  });
  const origins = new Map([...grammars, ...injections].map(({ name, source }) => [name, source]));
  return [...byText].map(([text, covered]) => ({
    title: `TextMate grammars: ${covered.join(", ")}`,
    text: [...covered.flatMap((name) => origins.get(name) ?? []), "", text.trim()].join("\n"),
  }));
}
