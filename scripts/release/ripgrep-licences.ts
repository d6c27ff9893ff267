// Writes licenses/ripgrep, with the licences of all that is linked into ripgrep. Run it when ripgrep changes.
// Usage: bun scripts/release/ripgrep-licences.ts FOLDER, with the source of that version of ripgrep. It needs cargo.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { run } from "./source.ts";

interface Crate {
  name: string;
  version: string;
  manifest_path: string;
}

/** Code and data of others that a crate has inside it. A C file has its licence in its opening comments. */
const VENDORED: Record<string, string[]> = {
  "pcre2-sys": ["upstream/src/pcre2_compile.c", "upstream/deps/sljit/sljit_src/sljitLir.c"],
  "regex-syntax": ["src/unicode_tables/LICENSE-UNICODE"],
  "tikv-jemalloc-sys": ["jemalloc/COPYING"],
};

/** Where a crate offers a choice, it is the MIT licence or Boost's. */
const CHOSEN = /^LICENSE(?:-MIT|-BOOST|-WHATWG)?$/i;

function licencesOf({ name, manifest_path }: Crate): string[] {
  const folder = dirname(manifest_path);
  const own = readdirSync(folder).filter((file) => CHOSEN.test(file));
  if (own.length === 0) throw new Error(`Choose a licence for the crate ${name}.`);
  return [...own.sort(), ...(VENDORED[name] ?? [])].map((file) => {
    const text = readFileSync(join(folder, file), "utf8").replaceAll("\r", "");
    return (file.endsWith(".c") ? (/^(?:\s*\/\*.*?\*\/)+/s.exec(text)?.[0] ?? text) : text).trim();
  });
}

const source = process.argv[2];
if (!source) throw new Error("Name the folder with ripgrep's source.");
const cargo = (words: string): string =>
  run(["cargo", ...words.split(" "), "--locked", "--features=pcre2"], source).toString();

const linked = cargo("tree --target=all --edges=normal,no-proc-macro --prefix=none").match(/^\S+ v\S+/gm);
const { packages }: { packages: Crate[] } = JSON.parse(cargo("metadata --format-version=1"));
const uses = packages
  .filter(({ name, version }) => linked?.includes(`${name} v${version}`))
  .flatMap((crate) => licencesOf(crate).map((text) => ({ text, user: `${crate.name} ${crate.version}` })));
const sections = [...Map.groupBy(uses, ({ text }) => text)].map(
  ([text, users]) => `--- ${users.map(({ user }) => user).join(", ")} ---\n\n${text}\n`,
);
writeFileSync(join(import.meta.dir, "licenses", "ripgrep"), sections.join("\n"));
