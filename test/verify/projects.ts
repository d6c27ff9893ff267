import { App, type AppOptions, call, type Files, type Reply } from "../support/index.ts";

export const bash = (command: string): Reply => call("Bash", { command });

/** `add` is wrong, and its test fails. `neg` is right. */
export const SHOP: Files = {
  "package.json": '{ "scripts": { "test": "node --test" } }\n',
  "calc.js": "exports.add = (a, b) => a - b;\nexports.neg = (a) => -a;\n",
  "calc.test.js": `const assert = require("node:assert");
const { test } = require("node:test");
const { add, neg } = require("./calc.js");

test("adds", () => assert.equal(add(2, 2), 4));
test("negates", () => assert.equal(neg(2), -2));
`,
};
export const FIX = bash("sed -i.bak 's/a - b/a + b/' calc.js && rm calc.js.bak");

export const replace = (path: string, from: string, to: string): Reply =>
  bash(
    `node -e 'const [, p, a, b] = process.argv; fs.writeFileSync(p, fs.readFileSync(p, "utf8").replace(a, b))' ${path} '${from}' '${to}'`,
  );

/** A project whose agent may run anything. */
export function project(options: AppOptions & { config?: string }): App {
  return new App({
    files: SHOP,
    ...options,
    config: `mode = "bypassPermissions"\nshell_snapshot = false\n${options.config ?? ""}`,
  });
}

/** As `--verify` with nobody there to ask. */
export const VERIFY = { overrides: { guardrails: { enabled: true } }, attends: [] };
