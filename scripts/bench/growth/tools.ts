/** Each tool's call in a headless turn, in default mode with the sandbox and checkpoints on. */
import { join } from "node:path";
import { type App, call, calls, type Step } from "../../../test/support/index.ts";
import { END, filesOf, listOf, memoryFiles, skillFiles, sourceFiles } from "./shapes.ts";
import { type Input, mustHold, turn, type Workload } from "./workload.ts";

type Options = Workload["options"];

const TEXT: Workload["size"] = [50_000, "characters"];
const FILES: Workload["size"] = [300, "files"];
const READ = call("Read", { file_path: "a.txt" });
const withText: Options = ({ text }) => ({ files: { "a.txt": text } });
const withProject: Options = ({ count }) => ({ git: true, files: sourceFiles(count) });
const allowing = (...rules: string[]): string[] => ["--allowed-tools", ...rules];
const bash = (command: string): Step => call("Bash", { command });

function tool(
  name: string,
  size: Workload["size"],
  options: Options,
  task: (input: Input, app: App) => [steps: Step[], wanted: string, ...flags: string[]],
): Workload {
  return { name, size, options, run: (app, input) => turn(app, ...task(input, app)) };
}

/** The file is read first, as editors demand, and must come out as `after`. */
function editor(
  name: string,
  size: Workload["size"],
  task: (input: Input) => [before: string, Step, after: string],
): Workload {
  const file = name === "NotebookEdit" ? "a.ipynb" : "a.txt";
  return {
    name,
    size,
    async run(app, input) {
      const [before, step, after] = task(input);
      app.write({ [file]: before });
      const cost = await turn(app, [call("Read", { file_path: file }), step], "", ...allowing("Edit"));
      mustHold(app.read(file), after);
      return cost;
    },
  };
}

const numbered = (count: number, word: string): string =>
  listOf(count, (index) => `${word} ${index};\nsame\n`).join("");
const notebook = (count: number): string =>
  JSON.stringify({
    cells: listOf(count, (index) => ({
      id: `c${index}`,
      cell_type: "code",
      source: [`x = ${index}`],
      metadata: {},
      outputs: [],
    })),
    ...{ metadata: {}, nbformat: 4, nbformat_minor: 5 },
  });

export const TOOLS: Workload[] = [
  tool("Read", TEXT, withText, () => [[READ], "Start"]),
  tool(
    "Read, in one step",
    [10, "calls"],
    ({ count }) => ({ files: filesOf(count, (index) => [`${index}.txt`, `file ${index}`]) }),
    ({ count }) => [
      [calls(...listOf(count, (index): [string, Record<string, unknown>] => ["Read", { file_path: `${index}.txt` }]))],
      `file ${count - 1}`,
    ],
  ),
  editor("Write", TEXT, ({ text }) => {
    const content = text.replaceAll("1", "one");
    return [text, call("Write", { file_path: "a.txt", content }), content];
  }),
  editor("Edit", TEXT, ({ text }) => [
    text,
    call("Edit", { file_path: "a.txt", old_string: END, new_string: "Fin" }),
    text.replace(END, "Fin"),
  ]),
  editor("Edit, all matches", [200, "places"], ({ count }) => [
    numbered(count, "old"),
    call("Edit", { file_path: "a.txt", old_string: "old", new_string: "new", replace_all: true }),
    numbered(count, "new"),
  ]),
  editor("Edit, inexact", TEXT, ({ text }) => [
    `${text}\n\tcall(a,  b)\n\tdone()\n`,
    call("Edit", { file_path: "a.txt", old_string: "  call(a, b)\n  done()", new_string: "  changed()" }),
    `${text}\n\tchanged()\n`,
  ]),
  editor("MultiEdit", [50, "edits"], ({ count }) => [
    numbered(count, "old"),
    call("MultiEdit", {
      file_path: "a.txt",
      edits: listOf(count, (index) => ({ old_string: `old ${index};`, new_string: `new ${index};` })),
    }),
    numbered(count, "new"),
  ]),
  editor("apply_patch", [50, "chunks"], ({ count }) => {
    const chunks = listOf(count, (index) => `@@\n-old ${index};\n+new ${index};\n same\n`).join("");
    const patch = `*** Begin Patch\n*** Update File: a.txt\n${chunks}*** End Patch`;
    return [numbered(count, "old"), call("apply_patch", { patch }), numbered(count, "new")];
  }),
  editor("NotebookEdit", [100, "cells"], ({ count }) => [
    notebook(count),
    call("NotebookEdit", { notebook_path: "a.ipynb", cell_id: `c${count - 1}`, new_source: "changed" }),
    "changed",
  ]),
  tool("Glob", FILES, withProject, () => [[call("Glob", { pattern: "**/*.ts" })], ".ts"]),
  tool("Grep", FILES, withProject, () => [[call("Grep", { pattern: "value\\d+", output_mode: "content" })], "value0"]),
  tool(
    "Ls",
    FILES,
    ({ count }) => ({ files: filesOf(count, (index) => [`f${index}.ts`, ""]) }),
    () => [[call("Ls")], "f0.ts"],
  ),
  tool("Bash, output", [500_000, "characters"], withText, () => [[bash("cat a.txt")], END]),
  tool("Bash, a script", [20, "commands"], undefined, ({ count }) => [
    [bash(listOf(count, (index) => `echo "part ${index}"`).join(" && "))],
    `part ${count - 1}`,
  ]),
  tool("Bash, `grep -r`", FILES, withProject, () => [[bash("grep -r value0 src")], "f0.ts"]),
  {
    ...tool("Bash, `git diff`", FILES, withProject, () => [[bash("git diff")], "+changed"]),
    prepare: (app) => app.write({ "src/m0/f0.ts": "changed\n" }),
  },
  tool(
    "Bash, writing in the sandbox",
    [3, "steps"],
    () => withProject({ count: 200, text: "" }),
    ({ count }) => [
      [...listOf(count, (index) => bash(`echo ${crypto.randomUUID()} > out${index}.txt`)), bash("cat /proc/1/comm")],
      "bwrap",
      ...allowing("Bash"),
    ],
  ),
  tool("BashOutput, KillShell", [500_000, "characters"], withText, (_, { server }) => {
    const poll: Step = ({ lastResult, results }) => {
      const id = /\bbash_\w+/.exec(results[0]?.text ?? "")?.[0];
      if (lastResult.includes(END)) return call("KillShell", { shell_id: id });
      server.script.unshift(poll);
      return call("BashOutput", { bash_id: id, wait_secs: 5 });
    };
    return [
      [call("Bash", { command: "cat a.txt; echo; sleep 60", run_in_background: true }), poll],
      "Stopped",
      ...allowing("Bash"),
    ];
  }),
  tool("TodoWrite", [20, "items"], undefined, ({ count }) => [
    [call("TodoWrite", { todos: listOf(count, (index) => ({ content: `Task ${index}`, status: "completed" })) })],
    `${count} of ${count} done`,
  ]),
  tool(
    "WebFetch",
    [100_000, "characters"],
    ({ text }) => {
      const page = `<html><body><p>${Bun.escapeHTML(text).replaceAll("\n", "</p><p>")}</p></body></html>`;
      return { routes: { "/page": () => new Response(page, { headers: { "content-type": "text/html" } }) } };
    },
    (_, { server }) => [[call("WebFetch", { url: `${server.origin}/page` })], "Start", "--yolo"],
  ),
  tool(
    "WebSearch",
    [20, "results"],
    ({ count }) => {
      const results = listOf(count, (index) => ({
        title: `Hit ${index}`,
        url: `https://a.test/${index}`,
        content: "Words",
      }));
      return {
        config: ({ origin }) => `[web]\nsearxng_url = "${origin}"`,
        routes: { "/search": () => Response.json({ results }) },
      };
    },
    () => [[call("WebSearch", { query: "totals" })], "Hit 0", ...allowing("WebSearch")],
  ),
  tool("AskUserQuestion, unattended", [4, "questions"], undefined, ({ count }) => [
    [
      call("AskUserQuestion", {
        questions: listOf(count, (index) => ({ question: `Which ${index}?`, options: ["A", "B"] })),
      }),
    ],
    "undo",
  ]),
  tool("Task", TEXT, undefined, ({ text }) => [
    [call("Task", { description: "Look around", prompt: text }), text],
    "Start",
  ]),
  tool(
    "Skill",
    [30, "skills"],
    ({ count }) => ({ homeFiles: skillFiles(count) }),
    () => [[call("Skill", { skill: "s0" })], "Step 0."],
  ),
  tool(
    "Memory",
    [30, "memories"],
    ({ count }) => ({ homeFiles: memoryFiles(count) }),
    () => [
      [call("Memory", { action: "save", name: "deploys", body: "From main." }), call("Memory", { action: "list" })],
      "From main.",
    ],
  ),
  tool("An MCP tool", TEXT, undefined, ({ text }) => {
    const small = { command: process.execPath, args: [join(import.meta.dir, "../../../test/mcp/small-server.ts")] };
    const flags = ["--mcp-config", JSON.stringify({ mcpServers: { small } }), ...allowing("mcp__small")];
    return [[call("mcp__small__echo", { message: text })], "Start", ...flags];
  }),
];
