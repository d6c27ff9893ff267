/**
 * Records the transcripts in test/sharing/fixtures by running Claude Code against the scripted model.
 * Usage: bun scripts/record-claude.ts, with `claude` on the PATH.
 */
import { join } from "node:path";
import { call, calls, type Reply } from "../test/support/script.ts";
import { AGENTS } from "./bench/agents.ts";
import { Lane } from "./bench/lane.ts";

const FIXTURES = join(import.meta.dir, "../test/sharing/fixtures");
const USAGE = { input: 2000, output: 20 };
const KEPT_ROWS = ["user", "assistant", "system", "attachment", "custom-title", "last-prompt"];

/** A second prompt is sent while the first one's command runs. */
type Exchange = [prompt: string | [string, string], ...replies: Reply[]];

const CONVERSATIONS: Record<string, (lane: Lane) => Exchange[]> = {
  parallel: (lane) => [
    [
      "Fix the discount",
      {
        reasoning: "Both files matter.",
        text: "I will read both files.",
        ...calls(["Read", { file_path: lane.path("cart.py") }], ["Read", { file_path: lane.path("README.md") }]),
      },
      call("Edit", { file_path: lane.path("cart.py"), old_string: "- discount", new_string: "* (1 - discount)" }),
      call("Bash", { command: "echo 1 failed; exit 3" }),
      { text: "The discount is a share now." },
    ],
    ["/rename Cart discount"],
    ["/greet Ada", { text: "Hello, Ada." }],
  ],
  steered: () => [
    [
      ["Run the slow check", "Also mind the walrus"],
      call("Bash", { command: "touch started; sleep 2" }),
      // So much context that the next request is for a summary.
      { ...call("Bash", { command: "echo again" }), usage: { input: 990_000, output: 20 } },
      { text: "<summary>The user gave a check to run.</summary>" },
      { text: "Checked." },
    ],
  ],
  compacted: () => [
    ["Remember the word walrus", call("Bash", { command: "echo tusks" }), { text: "Noted." }],
    ["And the number 17", { text: "Noted too." }],
    ["/compact", { text: "<summary>The user gave a word and a number.</summary>" }],
    ["What comes next?", { text: "The tests." }],
  ],
};

/** Keeps the chain and the conversation, and takes out this machine's paths and the program's own prompts. */
function scrub(line: string, lane: Lane): string[] {
  const slug = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, "-");
  const row = JSON.parse(line.replaceAll(lane.root, "/scratch").replaceAll(slug(lane.root), "-scratch"));
  if (!KEPT_ROWS.includes(row.type)) return [JSON.stringify({ type: row.type })];
  if (row.attachment && row.attachment.type !== "queued_command")
    Object.assign(row, { attachment: { type: row.attachment.type } });
  row.rendered = undefined;
  if (row.isMeta && row.message && !JSON.stringify(row.message).includes("Ada"))
    row.message.content = "<local-command-caveat>Left out.</local-command-caveat>";
  if (row.isCompactSummary) row.message.content = /The user gave[^.]*\./.exec(row.message.content)?.[0];
  return [JSON.stringify(row)];
}

function steering(command: string[], prompts: string[]): string[] {
  const [first, second] = prompts.map((content) =>
    JSON.stringify({ type: "user", message: { role: "user", content } }),
  );
  const input = `echo '${first}'; until [ -e started ]; do sleep 0.1; done; echo '${second}'`;
  const flags = "--input-format stream-json --output-format stream-json --verbose";
  return ["sh", "-c", `(${input}) | "$@" ${flags}`, "sh", ...command];
}

const claude = AGENTS.find(({ name }) => name === "claude");
const executable = claude?.locate(process.env.PATH ?? "");
if (!claude || !executable) throw new Error("Put Claude Code's `claude` on the PATH.");

for (const [name, exchanges] of Object.entries(CONVERSATIONS)) {
  const files = { "cart.py": "net = gross - discount\n", ".claude/commands/greet.md": "Greet $ARGUMENTS\n" };
  await using lane = new Lane({ ...claude, executable }, { files });
  for (const [index, [prompt, ...replies]] of exchanges(lane).entries()) {
    lane.server.script.push(...replies.map((reply) => ({ usage: USAGE, ...reply })));
    const command = [executable, ...(index === 0 ? claude.headless : claude.resume)];
    await lane.execute(typeof prompt === "string" ? [...command, prompt] : steering(command, prompt));
  }
  const [path = ""] = new Bun.Glob("*/*.jsonl").scanSync({ cwd: join(lane.home, ".claude/projects"), absolute: true });
  const lines = (await Bun.file(path).text()).trim().split("\n");
  await Bun.write(join(FIXTURES, `${name}.jsonl`), `${lines.flatMap((line) => scrub(line, lane)).join("\n")}\n`);
}
