import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { App, type AppOptions, call, type Step } from "../support/index.ts";

export const TEST = `import { expect, test } from "bun:test";
import { add, double } from "./math.js";
test("adds", () => {
  expect(add(2, 3)).toBe(5);
});
test("doubles", () => {
  expect(double(4)).toBe(8);
});
`;
export const math = (add: string, double = "n * 2") =>
  `export const add = (a, b) => ${add};\nexport const double = (n) => ${double};\n`;
export const FILES = {
  "math.js": math("a - b"),
  "math.test.js": TEST,
  "package.json": '{"scripts":{"test":"bun test"}}\n',
  "bun.lock": "",
};

export const json = (value: object, prose = "") => `${prose}\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\``;
export const propose = (check: string, files = {}) =>
  json({ criteria: [{ id: "works", title: "It works", check }], files }, "One check covers it.");
export const bash = (command: string) => call("Bash", { command });
export const write = (path: string, text: string) => bash(`cat > ${path} <<'END'\n${text}END`);
export const FIX = write("math.js", math("a + b"));

export function project(script: Step[], options: AppOptions & { settings?: string } = {}) {
  const { settings = "", ...rest } = options;
  const config = `mode = "acceptEdits"\nshell_snapshot = false\n[permissions]\nallow = ["Bash"]\n${settings}`;
  return new App({ files: FILES, git: true, script, config, untooled: "Title", warming: "x", ...rest });
}

export function saved(app: App, noun: "goal" | "team" = "goal") {
  const [id = ""] = readdirSync(join(app.chantoHome, `${noun}s`));
  const folder = join(app.chantoHome, `${noun}s`, id);
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  return { ...JSON.parse(read(`${noun}.json`)), folder, read };
}
