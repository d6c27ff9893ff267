import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { formattingFeature } from "../../src/features/formatting/feature.ts";
import type { JsonObject } from "../../src/protocol/json.ts";
import { Workbench, type WorkbenchOptions } from "./workbench.ts";

const UPPER = '#!/bin/sh\nfor file; do :; done\ntext=$(tr a-z A-Z < "$file")\necho "$text" > "$file"\n';

function open(settings: JsonObject, options: WorkbenchOptions = {}) {
  return Workbench.open({ files: { upper: UPPER }, ...options, settings, features: [formattingFeature] });
}

test("the model sees what the formatter changed, and can edit on without reading again", async () => {
  await using bench = await open({ format: { commands: { "*.txt": "./upper {file}" } } });
  expect(await bench.text("Write", { file_path: "deep/a.txt", content: "one\n" })).toBe(
    "Created deep/a.txt (+1 -0).\nFormatting of deep/a.txt changed it:\n@@ line 1\n-one\n+ONE",
  );
  await bench.session.open(bench.agent.log, "resume");
  await bench.call("Edit", { file_path: "deep/a.txt", old_string: "ONE", new_string: "two" });
  await bench.call("Write", { file_path: "a.md", content: "one\n" });
  expect([bench.read("deep/a.txt"), bench.read("a.md")]).toEqual(["TWO\n", "one\n"]);
});

test("the linter's verdict joins the result, and the edit stays", async () => {
  await using bench = await open({ lint: { commands: { "src/**": "! grep -n TODO {file}" } } });
  expect(await bench.text("Write", { file_path: "src/a", content: "fine\n" })).toEndWith("Lint of src/a passed.");
  expect(await bench.call("Write", { file_path: "src/a", content: "TODO\n" })).toMatchObject({
    status: "ok",
    text: expect.stringMatching(/Lint of src\/a failed with exit code 1.*\n1:TODO$/),
  });
});

test("a command that hangs is stopped", async () => {
  await using bench = await open({ format: { commands: { "*": "sleep 60" }, timeout_secs: 0.2 } });
  expect(await bench.text("Write", { file_path: "a", content: "" })).toEndWith(
    "Formatting of a was stopped after 0.2 s.",
  );
});

test.each(["{file}", '"{file}"', "'{file}'"])("a file's name is never shell code in %s", async (placeholder) => {
  await using bench = await open({ format: { commands: { "*.txt": `./upper ${placeholder}` } } });
  const name = `-a b'; touch x; '"$(touch y)\`touch z\`$&.txt`;
  await bench.call("Write", { file_path: name, content: "one\n" });
  expect(bench.read(name)).toBe("ONE\n");
  expect(readdirSync(bench.project).sort()).toEqual([name, "upper"]);
});

test.each([
  [true, true, "ONE\n"],
  [true, false, "one\n"],
  [false, true, "one\n"],
])("with auto %p in a project with trust %p, the project's formatter leaves %j", async (auto, trust, expected) => {
  const files = { ".prettierrc": "{}", "node_modules/.bin/prettier": UPPER };
  await using bench = await open({ format: { auto } }, { files, launch: { trust } });
  await bench.call("Write", { file_path: "a.ts", content: "one\n" });
  expect(bench.read("a.ts")).toBe(expected);
});
