import { expect, test } from "bun:test";
import { FLAGS } from "../../src/cli/flags.ts";
import { parse } from "../../src/cli/parse.ts";
import { toolList } from "../../src/cli/values.ts";
import { toSettings } from "../../src/config/check.ts";
import { problemText, UsageFailure } from "../../src/protocol/problem.ts";
import { forAll, Scratch } from "../support/index.ts";

const launchOf = async (...words) => (await parse(words)).launch;

async function usageError(...words) {
  const error = await parse(words).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageFailure);
  return problemText(error.problem);
}

test("a list takes every word up to the next flag, unless its value is attached", async () => {
  const greedy = await launchOf("-p", "--allowedTools", "Read", "hi");
  expect([greedy.prompt, greedy.overrides]).toEqual([undefined, { permissions: { allow: ["Read", "hi"] } }]);
  const attached = await launchOf("-p", "--allowedTools=Read", "hi");
  expect([attached.prompt, attached.overrides]).toEqual(["hi", { permissions: { allow: ["Read"] } }]);
});

test("repeated lists add up across a flag's spellings", async () => {
  const { overrides } = await launchOf(
    "--disallowedTools=A,B",
    "--add-dir=/x y",
    "--disallowed-tools",
    "C",
    "--add-dir=/z",
  );
  expect(overrides).toEqual({ permissions: { deny: ["A", "B", "C"], additional_directories: ["/x y", "/z"] } });
});

test("tool lists split only outside parentheses", () => {
  expect(toolList("Bash(git log:*),Read  Bash(echo (a, b) c), Edit")).toEqual([
    "Bash(git log:*)",
    "Read",
    "Bash(echo (a, b) c)",
    "Edit",
  ]);
});

test.each([
  [["--tools="], { tools: [] }],
  [["--tools", ""], { tools: [] }],
  [["--tools", "default"], { tools: undefined }],
  [["--tools", "Read,Edit", "Bash"], { tools: ["Read", "Edit", "Bash"] }],
  [["--setting-sources="], { settingSources: [] }],
  [["--system-prompt", ""], { systemPrompt: "" }],
  [["-r"], { resume: "" }],
  [["-r", "-p", "hi"], { resume: "", prompt: "hi" }],
  [["-r", "abc", "go on"], { resume: "abc", prompt: "go on" }],
  [["-pc", "-mbig"], { continueLatest: true, overrides: { model: "big" } }],
  [["-m", "a", "--model=b"], { overrides: { model: "b" } }],
  [["--debug", "api,hooks", "hi"], { debugFilter: ["api", "hooks"], prompt: "hi" }],
  [["--debug", "hi"], { debug: true, prompt: "hi" }],
  [["--", "--help"], { prompt: "--help" }],
  [["-p", "- fix this\n- and this"], { prompt: "- fix this\n- and this" }],
  [["fix", "the", "tests"], { prompt: "fix the tests" }],
  [["--permission-mode=manual"], { overrides: { mode: "default" } }],
  [["--mode", "plan", "--full-auto"], { overrides: { mode: "plan" } }],
  [["-s", "read-only", "--full-auto"], { overrides: { mode: "auto", sandbox: { enabled: true, read_only: true } } }],
])("%j", async (words, launch) => {
  expect({ tools: undefined, ...(await launchOf(...words)) }).toMatchObject(launch);
});

test("any text comes through as a value or as the prompt", async () => {
  await forAll(200, async (random) => {
    const text = random.text(6, ["-", "--", "--no-think", "=", " ", "\n", "p", "é", '"']);
    const words = random.chance() ? ["--system-prompt", text] : [`--system-prompt=${text}`];
    expect(await launchOf(...words, "--", `${text}x`)).toMatchObject({ systemPrompt: text, prompt: `${text}x` });
  });
});

test("both forms of the appended prompt combine", async () => {
  await using scratch = new Scratch({ files: { "more.md": "\uFEFFfrom a file" } });
  const launch = await launchOf(
    "--append-system-prompt",
    "typed",
    "--append-system-prompt-file",
    scratch.path("more.md"),
  );
  expect(launch.appendSystemPrompt).toBe("typed\n\nfrom a file");
});

test("a subcommand gets its words untouched, and a prompt is not mistaken for one", async () => {
  expect((await parse(["-m", "x", "logs", "--tail", "-p", "a b"])).command).toEqual({
    name: "logs",
    words: ["--tail", "-p", "a b"],
    despiteSettings: true,
  });
  for (const words of [["logs are full"], ["-p", "logs"], ["--", "logs"], ["exec", "logs"]])
    expect((await parse(words)).command).toBeUndefined();
  expect((await parse(["exec", "hi"])).frontend).toBe("print");
});

test("mistakes name the flag and the way out", async () => {
  expect(await usageError("--modle", "x")).toMatch(/^There is no flag --modle.\nDid you mean --model?\?$/);
  expect(await usageError("--dangerously")).toContain("--dangerously-skip-permissions?");
  expect(await usageError("-model", "x")).toContain("Did you mean --model?");
  expect(await usageError("-z")).toContain("--help");
  expect(await usageError("--model")).toContain("--model needs a value");
  expect(await usageError("--trust=false")).toContain("takes no value");
  expect(await usageError("--output-format", "xml")).toContain("text, json, stream-json");
  expect(await usageError("--max-turns", "1.5")).toBe('--max-turns: "1.5" is not a whole number above 0.');
  expect(await usageError("--agents", "20")).toBe("--agents: A team has at most 8 agents.");
  expect(await usageError("--session-id", "7")).toContain("not a UUID");
  expect(await usageError("-c", "--session-id", crypto.randomUUID())).toContain("cannot go with -c");
  expect(await usageError("--system-prompt-file", "/no/such")).toContain("/no/such");
});

test("no two flags share a name", () => {
  const names = FLAGS.flatMap((flag) => flag.names);
  expect(names).toEqual([...new Set(names)]);
});

test("every setting that a flag overrides exists", () => {
  for (const flag of FLAGS.filter(({ completes, value }) => completes !== "file" && value !== "uuid")) {
    const plan = { launch: { prompt: "hi", overrides: {} } };
    flag.apply(
      plan,
      flag.choices?.[0] ??
        { tokens: "8192", count: "3", number: "3", usd: "2.50", folder: ".", json: "{}", url: "http://127.0.0.1:1" }[
          flag.value
        ] ??
        "user",
    );
    expect(() => toSettings(plan.launch.overrides)).not.toThrow();
  }
});
