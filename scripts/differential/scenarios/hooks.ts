import type { Files } from "../../../test/support/scratch.ts";
import { bash, json, PROJECT, RECORD, read, type Scenario, settings, stream, write } from "../scenario.ts";

function on(commands: Record<string, string>, matcher?: string): Files {
  const groups = Object.entries(commands).map(([event, command]) => [
    event,
    [{ matcher, hooks: [{ type: "command", command }] }],
  ]);
  return settings({ hooks: Object.fromEntries(groups) });
}

const recording = (...events: string[]): Files => on(Object.fromEntries(events.map((event) => [event, RECORD])));
const says = (output: object): string => `echo '${JSON.stringify(output)}'`;
const specific = (hookEventName: string, output: object): Files =>
  on({ [hookEventName]: says({ hookSpecificOutput: { hookEventName, ...output } }) });
const editing = json("hi", "--permission-mode", "acceptEdits");

export const hooks: Scenario[] = [
  {
    name: "inputs of a whole session",
    files: recording("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"),
    script: [bash("echo hi")],
    runs: [json("hi")],
  },
  {
    name: "inputs of a failed call",
    files: recording("PostToolUse", "PostToolUseFailure"),
    script: [bash("ls missing")],
    runs: [json("hi")],
  },
  {
    name: "inputs of an approval",
    files: recording("PermissionRequest"),
    script: [write("b.txt")],
    runs: [json("hi")],
  },
  {
    name: "matchers",
    files: { ...on({ PreToolUse: RECORD }, "Edit|Write"), "a.txt": "" },
    script: [read("a.txt"), write("b.txt")],
    runs: [editing],
  },
  {
    name: "exit 2 denies a call",
    files: on({ PreToolUse: "echo NOT-TODAY >&2; exit 2" }),
    script: [write("b.txt")],
    runs: [editing],
    watch: ["NOT-TODAY"],
  },
  { name: "exit 1 does not", files: on({ PreToolUse: "exit 1" }), script: [write("b.txt")], runs: [editing] },
  {
    name: "allow with another input",
    files: specific("PreToolUse", {
      permissionDecision: "allow",
      updatedInput: { file_path: `${PROJECT}/c.txt`, content: "changed" },
    }),
    script: [write("b.txt")],
    runs: [json("hi")],
  },
  {
    name: "an approval is answered",
    files: specific("PermissionRequest", { decision: { behavior: "allow" } }),
    script: [write("b.txt")],
    runs: [json("hi")],
  },
  { name: "exit 2 drops a prompt", files: on({ UserPromptSubmit: "echo no >&2; exit 2" }), runs: [json("hi")] },
  {
    name: "output becomes context",
    files: on({ SessionStart: "echo FROM-START", UserPromptSubmit: "echo FROM-PROMPT" }),
    runs: [json("hi")],
    watch: ["FROM-START", "FROM-PROMPT"],
  },
  {
    name: "exit 2 at a stop goes on",
    files: on({ Stop: `${RECORD}; [ -e again ] && exit 0; touch again; echo KEEP-GOING >&2; exit 2` }),
    runs: [json("hi")],
    watch: ["KEEP-GOING"],
  },
  {
    name: "continue false ends the turn",
    files: on({ PostToolUse: says({ continue: false, stopReason: "enough" }) }),
    script: [bash("echo hi")],
    runs: [json("hi")],
  },
  {
    name: "--include-hook-events",
    files: on({ SessionStart: "echo hi", PreToolUse: "true" }),
    script: [bash("echo hi")],
    runs: [stream("hi", "--include-hook-events")],
  },
  { name: "--bare runs none", files: recording("UserPromptSubmit"), runs: [json("hi", "--bare")] },
  { name: "in an untrusted project", untrusted: true, files: recording("UserPromptSubmit"), runs: [json("hi")] },
];
