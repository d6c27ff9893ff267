/** Wires, redaction, and what is done to a whole conversation. */
import { readFileSync } from "node:fs";
import { type App, call, WIRE_NAMES } from "../../../test/support/index.ts";
import { onScreen } from "./interfaces.ts";
import { END, listOf } from "./shapes.ts";
import { DONE, ENDLESS, type Input, mustHold, play, prints, seed, turn, type Workload } from "./workload.ts";

const LAST_ANSWER = "module-1x is";
const secret = (index: number): string => Bun.SHA256.hash(String(index), "hex").slice(0, 40);

/** A conversation of about a megabyte. */
const SAVED = {
  size: [100, "exchanges"] as Workload["size"],
  prepare: (app: App, input: Input): void => seed(app, "exchanges", input),
};

const wires = WIRE_NAMES.flatMap((wire): Workload[] => [
  {
    name: `Wire ${wire}: resume and request`,
    ...SAVED,
    options: () => ({
      wire,
      ...ENDLESS,
      config: ({ provider }) =>
        `num_ctx = ${ENDLESS.window}\n[providers.${provider}]\ncontext_window = ${ENDLESS.window}`,
    }),
    async run(app, { count }) {
      play(app, DONE);
      const cost = await prints(app, ["-c", "-p", "Go on"], DONE);
      const whole = app.server.last.results.filter(({ text }) => text.endsWith(END));
      if (whole.length !== count) throw new Error(`${whole.length} of ${count} results were sent.`);
      return cost;
    },
  },
  {
    name: `Wire ${wire}: stream text and a call`,
    size: [20_000, "characters"],
    options: () => ({ wire }),
    async run(app, { text }) {
      const name = `${crypto.randomUUID()}.txt`;
      const reply = { ...call("Write", { file_path: name, content: text }), text, chunkChars: 4 };
      const cost = await turn(app, [reply], "", "--allowed-tools", "Edit");
      mustHold(app.read(name), text);
      return cost;
    },
  },
]);

async function redacts(app: App): ReturnType<Workload["run"]> {
  const cost = await turn(app, [call("Bash", { command: "cat a.txt" })], "[REDACTED:");
  if (app.server.last.raw.includes(secret(0))) throw new Error("A secret was sent.");
  return cost;
}

function claudeTranscript({ count, text }: Input): string {
  const messages = listOf(count, (index) => [
    { role: "user", content: `Fix module ${index}` },
    {
      role: "assistant",
      id: `a${index}`,
      content: [{ type: "tool_use", id: `t${index}`, name: "Read", input: { file_path: "a.ts" } }],
    },
    {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: `t${index}`, content: text }],
    },
    { role: "assistant", id: `b${index}`, content: [{ type: "text", text: "Fixed." }] },
  ]).flat();
  const rows = messages.map((message, index) => ({
    type: message.role,
    uuid: `u${index}`,
    parentUuid: index ? `u${index - 1}` : null,
    message,
  }));
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

export const CONVERSATIONS: Workload[] = [
  ...wires,
  {
    name: "Redaction, 20 known secrets",
    size: [500_000, "characters"],
    options: ({ text }) => ({
      env: Object.fromEntries(listOf(20, (index) => [`S${index}_TOKEN`, secret(index)])),
      files: { "a.txt": `${text.replaceAll("100", ` ghp_${secret(0)} `)} ${secret(0)}` },
    }),
    run: redacts,
  },
  {
    name: "Redaction, a `.env` file",
    size: [30, "secrets"],
    options: ({ count }) => ({
      files: {
        ".env": listOf(count, (index) => `S${index}_TOKEN=${secret(index)}\n`).join(""),
        "a.txt": listOf(count, (index) => `The value is ${secret(index)}\n`).join(""),
      },
    }),
    run: redacts,
  },
  {
    name: "Compaction, in a 200,000-token window",
    size: [50, "exchanges"],
    options: () => ({ window: 200_000 }),
    async run(app, input) {
      SAVED.prepare(app, input);
      play(app, "A summary.");
      const cost = await prints(app, ["-c", "-p", "/compact"], "");
      play(app, DONE);
      await prints(app, ["-c", "-p", "Go on"], DONE);
      mustHold(app.server.last.userText, "A summary.");
      return cost;
    },
  },
  {
    name: "`share`",
    ...SAVED,
    async run(app) {
      const cost = await prints(app, ["share"], ".html");
      mustHold(readFileSync(cost.output.trim(), "utf8"), LAST_ANSWER);
      return cost;
    },
  },
  {
    name: "`/export`",
    ...SAVED,
    async run(app) {
      const name = `${crypto.randomUUID()}.md`;
      const cost = await prints(app, ["-c", "-p", `/export ${name}`], name);
      mustHold(app.read(name), LAST_ANSWER);
      return cost;
    },
  },
  {
    name: "`import-session`, a page",
    ...SAVED,
    async prepare(app, input) {
      SAVED.prepare(app, input);
      app.write({ "page.html": readFileSync((await prints(app, ["share"], ".html")).output.trim()) });
    },
    run: (app) => prints(app, ["import-session", "page.html"], "Imported"),
  },
  {
    name: "`import-session`, Claude Code's",
    size: SAVED.size,
    options: (input) => ({ files: { "a.jsonl": claudeTranscript(input) } }),
    run: (app) => prints(app, ["import-session", "a.jsonl"], "Imported"),
  },
  { name: "Resume in the TUI", ...SAVED, run: (app) => onScreen(app, ["-c"], LAST_ANSWER) },
  {
    name: "`@` a file",
    size: [20_000, "characters"],
    options: ({ text }) => ({ files: { "a.txt": text } }),
    async run(app) {
      play(app, DONE);
      const cost = await prints(app, ["-p", "Explain @a.txt"], DONE);
      mustHold(app.server.last.userText, "Start");
      return cost;
    },
  },
];
