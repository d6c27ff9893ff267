import { call, fail, stallAfter } from "../../../test/support/script.ts";
import { bash, type CommandRun, json, read, type Scenario, stream, text } from "../scenario.ts";

const files = { "a.txt": "alpha\n" };
const SCHEMA = JSON.stringify({ type: "object", properties: { count: { type: "integer" } }, required: ["count"] });
const answer = (count: unknown): ReturnType<typeof call> => call("StructuredOutput", { count });

function lines(flags: string[], ...sent: (string | object)[]): CommandRun {
  const stdin = sent.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");
  return { ...stream("--input-format", "stream-json", ...flags), stdin };
}

const user = (content: string): object => ({
  type: "user",
  message: { role: "user", content: [{ type: "text", text: content }] },
});

export const flags: Scenario[] = [
  { name: "text", script: ["Hello.\nBye."], runs: [text("hi")] },
  { name: "json", files, script: [read("a.txt")], runs: [json("hi")], watch: ["alpha"] },
  { name: "json with --verbose", runs: [json("hi", "--verbose")] },
  {
    name: "stream-json",
    script: [{ ...call("Bash", { command: "echo hi" }), text: "Looking." }],
    runs: [stream("hi")],
  },
  { name: "stream-json without --verbose", runs: [text("hi", "--output-format=stream-json")] },
  {
    name: "partial messages",
    script: [{ text: "Hello", chunkChars: 3 }],
    runs: [stream("hi", "--include-partial-messages")],
  },
  { name: "a list takes the prompt", runs: [text("--allowedTools", "Read", "hi")] },
  { name: "a list after = leaves the prompt", runs: [text("--allowedTools=Read", "marker")], watch: ["marker"] },
  { name: "-- ends the flags", runs: [text("--", "--marker")], watch: ["--marker"] },
  { name: "a second argument", runs: [text("first-word", "second-word")], watch: ["first-word", "second-word"] },
  { name: "an unknown flag", runs: [text("hi", "--no-such-flag")] },
  {
    name: "system prompts",
    runs: [text("hi", "--system-prompt", "BE-BRIEF", "--append-system-prompt", "BE-KIND")],
    watch: ["BE-BRIEF", "BE-KIND"],
  },
  {
    name: "--tools",
    script: [bash("echo hi")],
    runs: [json("hi", "--tools", "Read,NoSuchTool")],
    watch: ['"name":"Bash"'],
  },
  {
    name: "--max-turns",
    files,
    script: [read("a.txt"), read("a.txt")],
    runs: [json("hi", "--max-turns", "1"), text("hi", "--max-turns=1")],
  },
  { name: "--max-budget-usd", files, script: [read("a.txt")], runs: [json("hi", "--max-budget-usd", "0.0001")] },
  { name: "an API error", script: Array(5).fill(fail(400, "Bad request")), runs: [json("hi")] },
  {
    name: "--json-schema",
    script: [answer("three"), answer(3), answer(4)],
    runs: [json("hi", "--json-schema", SCHEMA), text("hi", "--json-schema", SCHEMA)],
  },
  {
    name: "--json-schema never met",
    script: ["a", "b", "c", "d", "e"].map(answer),
    runs: [json("hi", "--json-schema", SCHEMA)],
  },
  { name: "--json-schema never answered", runs: [json("hi", "--json-schema", SCHEMA)] },
  { name: "--json-schema with a bad schema", runs: [json("hi", "--json-schema", '{"type":"thing"}')] },
  { name: "SIGTERM", script: [stallAfter()], runs: [{ ...json("hi"), signal: "SIGTERM" }] },
  { name: "SIGINT", script: [stallAfter()], runs: [{ ...json("hi"), signal: "SIGINT" }] },
  { name: "stdin alone", runs: [{ ...text(), stdin: "piped words" }], watch: ["piped words"] },
  { name: "stdin after the argument", runs: [{ args: ["argument"], stdin: "piped" }], watch: ["argument\npiped"] },
  { name: "stream-json input", runs: [lines(["--replay-user-messages"], user("marker"))], watch: ["marker"] },
  { name: "a line that is not JSON", runs: [lines([], "oops", user("hi"))] },
  {
    name: "an unknown control request",
    runs: [lines([], { type: "control_request", request_id: "r1", request: { subtype: "no_such" } })],
  },
];
