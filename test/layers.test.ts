import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const SOURCE = join(import.meta.dir, "../src");

/** A folder imports only from itself and from those before it. */
const LAYERS = [
  "protocol",
  "platform",
  "view",
  "config",
  "models",
  "store",
  "workspace",
  "permissions",
  "extensions",
  "agent",
  "session",
  "tools",
  "features",
  "app",
  "frontends",
  "cli",
  "main.ts",
];
const OPEN_TO_FRONTENDS = ["protocol", "platform", "view"];

// Bun's own import scanner leaves out type imports, and those bind layers too.
const IMPORT = /(?:^(?:import|export)\b[^;"`]*?\bfrom |^import |\bimport\(\s*|\brequire\()["`]([^"`]+)["`]/gm;

const files = [...new Bun.Glob("**/*.ts").scanSync(SOURCE)];
const imports = files.flatMap((file) =>
  [...readFileSync(join(SOURCE, file), "utf8").matchAll(IMPORT)].map(([, name]) => ({
    file,
    target: name.startsWith(".") ? join(dirname(file), name) : name,
    local: name.startsWith("."),
  })),
);
const ownImports = imports.filter(({ local, target }) => local && !target.startsWith(".."));

const layerOf = (path) => path.split("/")[0];
const unitOf = (path) => path.split("/").slice(0, 2).join("/");
const named = (list) => list.map(({ file, target }) => `${file} imports ${target}`);

test("every source file lies in a layer, and its imports are seen", () => {
  expect(files.filter((file) => !LAYERS.includes(layerOf(file)))).toEqual([]);
  expect(named(ownImports)).toContain("app/host.ts imports protocol/client.ts");
});

test("a layer imports only from those before it", () => {
  const rank = (path) => LAYERS.indexOf(layerOf(path));
  expect(named(ownImports.filter(({ file, target }) => rank(target) > rank(file)))).toEqual([]);
});

test("a frontend imports only the protocol, the platform and the view", () => {
  const reaching = ownImports.filter(
    ({ file, target }) =>
      layerOf(file) === "frontends" && unitOf(target) !== unitOf(file) && !OPEN_TO_FRONTENDS.includes(layerOf(target)),
  );
  expect(named(reaching)).toEqual([]);
});

test("only the TUI knows OpenTUI", () => {
  const users = imports.filter(({ target }) => target.startsWith("@opentui/"));
  expect(named(users.filter(({ file }) => unitOf(file) !== "frontends/tui"))).toEqual([]);
});

test("features use each other without cycles", () => {
  const links = ownImports
    .filter(({ file, target }) => layerOf(file) === "features" && layerOf(target) === "features")
    .filter(({ file, target }) => unitOf(file) !== unitOf(target));
  // Dropping each link to a feature that uses no other, over and over, leaves only what leads into a cycle.
  const prune = (rest) => {
    const users = new Set(rest.map(({ file }) => unitOf(file)));
    const kept = rest.filter(({ target }) => users.has(unitOf(target)));
    return kept.length === rest.length ? kept : prune(kept);
  };
  expect(named(prune(links))).toEqual([]);
});
