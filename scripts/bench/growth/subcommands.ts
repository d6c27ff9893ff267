/** Each subcommand, on the input that it grows with. Those with none of their own get a long settings file. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { json, propose } from "../../../test/goal/fixture.ts";
import { type App, call, eventually, type ModelRequest, type Step, writeFiles } from "../../../test/support/index.ts";
import { hostTarget } from "../../build.ts";
import { processesOf } from "../processes.ts";
import { onScreen } from "./interfaces.ts";
import { filesOf, listOf, memoryFiles, skillFiles, sourceFiles } from "./shapes.ts";
import { type Cost, DONE, ENDLESS, mustHold, play, prints, seed, type Workload } from "./workload.ts";

type Setting = Pick<Workload, "size" | "options" | "prepare">;

/** `#` in `wanted` stands for the last item's number. */
function subcommand(words: string, setting: Setting, wanted: string): Workload {
  return {
    name: `\`${words}\``,
    ...setting,
    run: (app, { count }) => prints(app, words.split(" "), wanted.replace("#", `${count - 1}`)),
  };
}

const RULES: Setting = {
  size: [100, "rules"],
  options: ({ count }) => ({
    config: `upgrade_url = "~/releases"\n[permissions]\nallow = ${JSON.stringify(listOf(count, (index) => `Bash(tool${index}:*)`))}`,
    homeFiles: { "releases/SHA256SUMS": `${"0".repeat(64)}  chanto-99.0.0-${hostTarget()}.tar.gz\n` },
  }),
};
const SKILLS: Setting = { size: [30, "skills"], options: ({ count }) => ({ homeFiles: skillFiles(count) }) };
const SESSIONS: Setting = { size: [200, "sessions"], prepare: (app, input) => seed(app, "many", input) };

const QUIET =
  'mode = "acceptEdits"\n[permissions]\nallow = ["Bash"]\n[notify]\ndesktop = false\n[background]\nverify = false';
const WRITE = call("Write", { file_path: "new.txt", content: "new\n" });
const project = (otherwise?: Step): Setting => ({
  size: [100, "files"],
  options: ({ count }) => ({
    git: true,
    files: { ...sourceFiles(count), Makefile: "test:\n\ttrue\n" },
    config: QUIET,
    otherwise,
    untooled: undefined,
  }),
});

/** The command's own time. The run's end is awaited, off the clock. */
async function background(app: App): Promise<Cost & { id: string }> {
  const cost = await prints(app, ["bg", "Add a file"], "chanto attach");
  const id = /chanto attach (\w+)/.exec(cost.output)?.[1] ?? "";
  await eventually(() => processesOf(app.home).length === 0);
  mustHold(app.git("show", `chanto/run/${id}:new.txt`), "new");
  return { ...cost, id };
}

function worker({ userText, results }: ModelRequest): Step {
  if (userText.includes("Review one member")) return json({ approve: true, reason: "Fine." });
  if (userText.includes("You lead a team"))
    return json({ tasks: [{ title: "Add", task: "Write new.txt", files: ["new.txt"] }] });
  return results.length > 0 ? DONE : WRITE;
}

const runId = (index: number): string => index.toString(16).padStart(8, "0");
/** Copies of one real run. */
const RUNS: Setting = {
  size: [30, "runs"],
  options: () => ({ git: true, config: QUIET, otherwise: worker }),
  async prepare(app, { count }) {
    const { id } = await background(app);
    const record = readFileSync(join(app.chantoHome, "runs", id, "run.json"), "utf8");
    writeFiles(
      app.chantoHome,
      filesOf(count, (index) => [`runs/${runId(index)}/run.json`, record.replace(id, runId(index))]),
    );
  },
};

export const SUBCOMMANDS: Workload[] = [
  subcommand("config", RULES, "config.toml"),
  subcommand("diagnostics status", RULES, "off"),
  {
    name: "`login`, `logout`",
    size: [5, "keys"],
    async run(app, { count }) {
      const logins = listOf(count, (index) => [`openai@a${index}`, { key: `key-${index}`, origin: app.server.origin }]);
      writeFiles(app.chantoHome, { "auth.json": JSON.stringify(Object.fromEntries(logins)) });
      const listed = await prints(app, ["login"], `a${count - 1}`);
      const removed = await prints(app, ["logout", "openai", "a0"], "Removed");
      return { wallMs: listed.wallMs + removed.wallMs, cpuMs: listed.cpuMs + removed.cpuMs };
    },
  },
  { name: "`setup`, to its first question", ...RULES, run: (app) => onScreen(app, ["setup"], "openai/scripted") },
  subcommand("providers", RULES, "openai"),
  subcommand("trust on", RULES, "rust"),
  subcommand("upgrade --check", RULES, "99.0.0"),
  subcommand("check-extensions", SKILLS, "skill"),
  subcommand("customize", SKILLS, "skills"),
  subcommand("doctor", SKILLS, "scripted"),
  subcommand("sessions", SESSIONS, "module"),
  subcommand("sessions --search module0x", SESSIONS, "module0x"),
  subcommand(
    "insights",
    {
      size: [100, "exchanges"],
      options: () => ({ ...ENDLESS, otherwise: DONE }),
      prepare(app, input) {
        seed(app, "exchanges", input);
        return prints(app, ["-c", "-p", "Go on"], DONE);
      },
    },
    "1 request",
  ),
  subcommand(
    "models openai",
    { size: [100, "models"], options: ({ count }) => ({ models: listOf(count, (index) => `model-${index}`) }) },
    "model-#",
  ),
  subcommand(
    "logs --tail",
    {
      size: [10_000, "lines"],
      options: ({ count }) => ({
        homeFiles: { ".chanto/logs/chanto-2999-01-01.log": listOf(count, (index) => `Line ${index}\n`).join("") },
      }),
    },
    "Line #",
  ),
  subcommand(
    "mcp get s0",
    {
      size: [10, "servers"],
      options: ({ count }) => ({
        config: listOf(count, (index) => `[mcp_servers.s${index}]\ncommand = "server${index}"\nenabled = false`).join(
          "\n",
        ),
      }),
    },
    "server0",
  ),
  subcommand(
    "memory list",
    {
      size: [30, "memories"],
      options: ({ count }) => ({
        homeFiles: memoryFiles(count),
      }),
    },
    "Fact #",
  ),
  subcommand(
    "plugin install p@shop",
    {
      size: [30, "skills"],
      options: ({ count }) => ({
        files: {
          ...skillFiles(count),
          ".claude-plugin/marketplace.json": JSON.stringify({
            name: "shop",
            plugins: [{ name: "p", source: "./.chanto" }],
          }),
        },
      }),
      prepare: (app) => prints(app, ["plugin", "marketplace", "add", app.project], "shop"),
    },
    "p@shop",
  ),
  subcommand(
    "runner status",
    {
      size: [10, "jobs"],
      options: ({ count }) => ({
        homeFiles: {
          ".chanto/runner.toml": listOf(
            count,
            (index) => `[[job]]\nname = "j${index}"\nprompt = "Tidy"\ncwd = "~"\nschedule = "0 6 * * 1"\n`,
          ).join(""),
        },
      }),
    },
    "j#",
  ),
  subcommand("runs", RUNS, runId(0)),
  subcommand("daemon status", RUNS, "active"),
  { name: "`bg`", ...project(worker), run: background },
  {
    name: "`attach`",
    size: [20_000, "characters"],
    options: ({ text }) => ({ git: true, config: QUIET, script: [{ ...WRITE, text, chunkChars: 4 }, DONE] }),
    prepare: async (app) => app.write({ id: (await background(app)).id }),
    run: (app) => onScreen(app, ["attach", app.read("id")], DONE),
  },
  {
    name: "`goal`, one iteration",
    ...project(),
    run(app) {
      const file_path = `${crypto.randomUUID()}.txt`;
      play(app, propose(`test -f ${file_path}`), call("Write", { file_path, content: "new\n" }), DONE);
      return prints(app, ["goal", "Add a file"], "1 of 1 criteria pass");
    },
  },
  {
    name: "`team`, one member",
    ...project(worker),
    run: (app) => prints(app, ["team", "Add a file"], "1/1 sub-tasks merged"),
  },
];
