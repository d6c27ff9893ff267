import assert from "node:assert/strict";
import { parse as parseToml, TomlError } from "smol-toml";
import { parse as parseFlags } from "../../../src/cli/parse.ts";
import { toolList } from "../../../src/cli/values.ts";
import { valueAt } from "../../../src/config/merge.ts";
import { editToml } from "../../../src/config/toml-edit.ts";
import { listField, parseDocument } from "../../../src/extensions/frontmatter.ts";
import { readHooks } from "../../../src/extensions/hooks/definition.ts";
import { importsOf } from "../../../src/extensions/instructions/load.ts";
import { Filler, segmentsOf } from "../../../src/extensions/skills/template.ts";
import { mentionsIn } from "../../../src/features/composer/attach.ts";
import { fromClaude } from "../../../src/features/import/claude/convert.ts";
import { parseRows } from "../../../src/features/import/claude/rows.ts";
import { toEntries } from "../../../src/features/import/entries.ts";
import { parseLoop } from "../../../src/features/loop/parse.ts";
import { parseLine, toSubmission } from "../../../src/frontends/print/control/messages.ts";
import { parseStroke } from "../../../src/frontends/tui/keys/key.ts";
import { parseKeybindings } from "../../../src/frontends/tui/keys/parse.ts";
import { parseSchedule } from "../../../src/platform/schedule.ts";
import { splitWords } from "../../../src/platform/text.ts";
import { isObject, jsonIn } from "../../../src/protocol/json.ts";
import { Failure } from "../../../src/protocol/problem.ts";
import { mutateJson } from "../mutations.ts";
import { json, jsonLines, type Row } from "../row.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const NOWHERE = "/no/such/folder";

const said = (type: string, uuid: string, parentUuid: string | null, content: unknown): object => ({
  type,
  uuid,
  parentUuid,
  timestamp: "2026-01-02T03:04:05.000Z",
  message: { id: uuid, role: type, model: "m", content, usage: { input_tokens: 1, output_tokens: 2 } },
});

/** What users write. */
export const USER_ROWS: Row[] = [
  {
    name: "front matter",
    seeds: [
      "---\nname: a\ndescription: Use when: testing\n  user: hi\npaths: *.ts, src/{a,b}/**\ntools:\n  - Bash(git *)\n---\nBody\n",
      "\n---\ndescription: |\n  two\n  lines\nhooks: {Stop: [x]}\n---\n",
    ],
    check(input) {
      const text = input.replaceAll("\r", "");
      const document = parseDocument(text);
      assert(Bun.deepEquals(parseDocument(text.replaceAll("\n", "\r\n")), document), "CRLF changes it");
      for (const value of Object.values(document.fields)) listField(value);
    },
  },
  {
    name: "lists of names",
    seeds: ["Read, Bash(git log:*, x) src/{a,b}/*.ts", `one "two three" 'four'`],
    check: (input) => assert([...listField(input), ...toolList(input)].every(Boolean) && splitWords(input)),
  },
  {
    name: "instruction imports and mentions",
    seeds: ['See @docs/a\\ b.md, and `@not`.\n  ```\n@no\n  ```\n@"a b.ts"#L1-5 @src/x.ts:3).'],
    check: (input) => [importsOf(input, NOWHERE), mentionsIn(input, NOWHERE)],
  },
  {
    name: "skill templates",
    seeds: ["Fix $ARGUMENTS in $0 and $file. !`git log \"$1\" '$ARGUMENTS[0]'`\n  ```!\nls $DIR\n  ```\n"],
    check(input) {
      const filler = new Filler({ args: "a 'b; touch x'", names: ["file"], variables: { DIR: "/d" } });
      for (const { kind, text } of segmentsOf(input)) {
        if (kind === "text") filler.text(text);
        else assert(!filler.command(text).command.includes("touch x"), "an argument became code");
      }
    },
  },
  {
    name: "TOML editing",
    seeds: [
      '# note\nmodel = "a" # why\n\n[permissions]\nallow = [\n  "Read", # x\n]\n[env]\n"A.b" = \'c\'\nD = """\n[x]\n"""\n',
      "permissions.allow = []\nenv = { A = \"1\" }\n[[job]]\nname = '''x'''\n",
    ],
    refusals: [TomlError],
    check(input, random) {
      const path = random.pick([["model"], ["permissions", "allow"], ["env", "A.b"], ["env"], ["new", "key"]]);
      const value = random.pick([undefined, "x\n\"'", ["a"], { A: "2" }]);
      const saved = valueAt(parseToml(editToml(input, path, value).replace(/^\uFEFF/, "")), path);
      assert(Bun.deepEquals(saved, value), "the value was not saved");
    },
  },
  {
    name: "flags",
    seeds: [
      "-p hi --model=a --allowedTools Read,Bash(git:*) --max-turns 3 --output-format json -c",
      '-p --json-schema {"type":"object"} --agents {"a":{"description":"d","prompt":"p"}} --max-budget-usd 2.5 -- -x',
    ],
    check: (input) => parseFlags(input.split(" ")),
  },
  {
    name: "keybindings",
    seeds: json({ bindings: [{ context: "Chat", bindings: { "ctrl+k ctrl+s": "chat:submit", "alt++": null } }] }),
    mutate: mutateJson,
    refusals: [SyntaxError],
    check: parseKeybindings,
  },
  {
    name: "key strokes",
    seeds: ["Ctrl+Shift+K", "meta+return", "alt++", "esc"],
    check(input) {
      const stroke = parseStroke(input);
      if (stroke) assert.equal(parseStroke(stroke), stroke);
    },
  },
  {
    name: "hook tables",
    seeds: json({ PreToolUse: [{ matcher: "Bash|Edit", hooks: [{ type: "command", command: "x", timeout: 5 }] }] }),
    mutate: mutateJson,
    check(input) {
      const table = jsonIn(input);
      if (isObject(table)) readHooks({ table, origin: "test" });
    },
  },
  {
    name: "loop intervals",
    seeds: ["5m check the build", "every 2 hours look", "look every 1.5 h.", "1h30m go"],
    check(input) {
      const { intervalMs = 60_000 } = parseLoop(input);
      assert(intervalMs > 0 && intervalMs % 60_000 === 0);
    },
  },
  {
    name: "schedules",
    seeds: ["*/5 9-17 * * 1-5", "2h", "@daily", "0 0 1,15 * *"],
    check: parseSchedule,
  },
  {
    name: "stream-json input",
    seeds: json(
      { type: "user", uuid: "u", message: { role: "user", content: "hi" } },
      { type: "user", message: { role: "user", content: [{ type: "text", text: "hi" }] } },
      { type: "user", message: { content: [{ type: "image", source: { type: "base64", data: PIXEL } }] } },
    ),
    mutate: mutateJson,
    check(input) {
      const line = parseLine(input);
      return line instanceof Failure || toSubmission(line);
    },
  },
  {
    name: "Claude Code transcripts",
    seeds: [
      jsonLines(
        said("user", "1", null, "<command-name>/x</command-name>"),
        said("assistant", "2", "1", [{ type: "tool_use", id: "c", name: "Read", input: { file_path: "a" } }]),
        said("user", "3", "2", [{ type: "tool_result", tool_use_id: "c", content: [{ type: "text", text: "ok" }] }]),
        said("assistant", "4", "3", [{ type: "text", text: "Done" }]),
      ),
    ],
    mutate: mutateJson,
    check: (input) => toEntries(fromClaude(parseRows(input).rows).entries),
  },
];
