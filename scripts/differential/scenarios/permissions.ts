import { call } from "../../../test/support/script.ts";
import { bash, json, PROJECT, read, type Scenario, settings, stream, write } from "../scenario.ts";

const make = (name: string): string => `./make.sh ${name}`;
const files = { "make.sh": '#!/bin/sh\ntouch "$1"\n', "a.txt": "alpha\n" };
const edit = call("Edit", { file_path: `${PROJECT}/a.txt`, old_string: "alpha", new_string: "beta" });
const allowMake = settings({ permissions: { allow: ["Bash(./make.sh *)"] } });

export const permissions: Scenario[] = [
  { name: "a write is denied", script: [write("b.txt")], runs: [stream("hi")] },
  { name: "a command is denied", files, script: [bash(make("b"))], runs: [json("hi")] },
  { name: "a read-only command runs", files, script: [bash("cat a.txt | wc -l")], runs: [json("hi")] },
  {
    name: "acceptEdits",
    files,
    script: [read("a.txt"), edit, write("b.txt")],
    runs: [stream("hi", "--permission-mode", "acceptEdits")],
  },
  { name: "dontAsk", script: [write("b.txt")], runs: [json("hi", "--permission-mode=dontAsk")] },
  { name: "plan mode", script: [write("b.txt")], runs: [json("hi", "--permission-mode=plan")] },
  {
    name: "bypass keeps deny rules",
    files,
    script: [bash(make("b")), bash(make("c"))],
    runs: [json("hi", "--dangerously-skip-permissions", "--disallowedTools", `Bash(${make("c")})`)],
  },
  {
    name: "each part of a command needs a rule",
    files,
    script: [bash(`${make("b")} && ${make("c")}`), bash(make("b"))],
    runs: [json("hi", "--allowedTools", `Bash(${make("b")})`)],
  },
  {
    name: "prefix rules",
    files,
    script: [bash(make("b")), bash(`timeout 5 ${make("c")}`), bash(`FOO=1 ${make("d")}`)],
    runs: [json("hi", "--allowedTools", "Bash(./make.sh:*)")],
  },
  {
    name: "path rules",
    script: [write("docs/a.md"), write("src/a.ts")],
    runs: [json("hi", "--allowedTools", "Edit(docs/**)")],
  },
  {
    name: "a Read deny stops cat",
    files: { ...files, ...settings({ permissions: { deny: ["Read(a.txt)"] } }) },
    script: [bash("cat a.txt")],
    runs: [json("hi")],
    watch: ["alpha"],
  },
  {
    name: "a trusted project's allow rule",
    files: { ...files, ...allowMake },
    script: [bash(make("b"))],
    runs: [json("hi")],
  },
  {
    name: "an untrusted project's allow rule",
    untrusted: true,
    files: { ...files, ...allowMake },
    script: [bash(make("b"))],
    runs: [json("hi")],
  },
  {
    name: "--setting-sources",
    files: { ...files, ...allowMake },
    script: [bash(make("b"))],
    runs: [json("hi", "--setting-sources=user")],
  },
  {
    name: "--settings",
    files,
    script: [bash(make("b"))],
    runs: [json("hi", "--settings", '{"permissions":{"allow":["Bash(./make.sh b)"]}}')],
  },
  {
    name: "ask beats allow",
    files: { ...files, ...allowMake },
    homeFiles: settings({ permissions: { ask: ["Bash(./make.sh b)"] } }),
    script: [bash(make("b"))],
    runs: [json("hi")],
  },
];
