// Plays one scripted task in a terminal and saves the screen as a picture.
// bun scripts/screenshot/main.ts [--size 88x32] [--light] [--agent claude --peers DIR] [OUT.png]
import { renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ModelServer, type Reply, Scratch, writeFiles } from "../../test/support/index.ts";
import { Terminal } from "../../test/support/terminal.ts";
import { AGENTS, type Agent, chanto } from "../bench/agents.ts";
import { buildIfStale } from "../build.ts";
import { savePicture } from "./picture.ts";

const BEFORE = "net = gross - discount";
const AFTER = "net = gross * (100 - discount) // 100";
const FILES = {
  "AGENTS.md": "Run ./check before you finish.\n",
  ".gitignore": "__pycache__\n",
  check: "#!/bin/sh\nexec python3 -B test_cart.py\n",
  "cart.py": `def total(items, discount=0):\n    gross = sum(price * count for price, count in items)\n    ${BEFORE}\n    return net\n`,
  "test_cart.py":
    'import sys\nfrom cart import total\n\ngot = total([(1200, 2)], discount=10)\nif got != 2160:\n    sys.exit(f"FAILED test_discount: {got} != 2160")\nprint("1 passed")\n',
};
const ANSWER = `The discount was taken off as **cents**, but callers pass a percentage.

| Cart | Before | Now |
|---|---|---|
| 2 × 1200, 10% off | 2390 | 2160 |

\`\`\`python
total([(1200, 2)], discount=10)  # 2160
\`\`\`

\`./check\` passes.`;

function script(agent: Agent, project: string): Reply[] {
  const path = join(project, "cart.py");
  const edit =
    agent.name === "opencode"
      ? { name: "edit", input: { filePath: path, oldString: BEFORE, newString: AFTER } }
      : { name: "Edit", input: { file_path: path, old_string: BEFORE, new_string: AFTER } };
  const check = agent.shell("./check");
  const steps = [[check], [agent.read(path), agent.read(join(project, "test_cart.py"))], [edit], [check]];
  return [...steps.map((calls) => ({ calls })), { text: ANSWER }];
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: "string", default: "88x32" },
    light: { type: "boolean" },
    agent: { type: "string", default: "chanto" },
    peers: { type: "string", default: "." },
  },
});
const agent = AGENTS.find(({ name }) => name === values.agent);
const executable = agent?.locate(join(values.peers, ".bin"));
if (!agent || !executable) throw new Error(`Could not find ${values.agent}.`);
if (agent === chanto) buildIfStale();

await using scratch = new Scratch({ files: FILES, git: true });
// Inside the home folder, so that it shows as ~/shop.
const project = join(scratch.home, "shop");
renameSync(scratch.project, project);
await using server = new ModelServer({ wire: agent.wire, untooled: "Fix the cart", window: 65_536, lenient: true });
const { homeFiles, env } = agent.setUp(server, [project]);
writeFiles(scratch.home, homeFiles);

const [columns, rows] = values.size.split("x").map(Number);
const background = values.light ? "light" : "dark";
const flags = agent === chanto ? ["--mode=acceptEdits", "--allowedTools=Bash(./check)"] : agent.interactive;
await using terminal = new Terminal([executable, ...flags], {
  cwd: project,
  env: { ...scratch.env, ...env, COLORTERM: "truecolor" },
  columns,
  rows,
  background,
});
await terminal.sees(/Ask|❯/);
terminal.paste("fix the failing test");
await terminal.sees("fix the failing test");
// Not before: an agent may warm the server's cache while the prompt is typed.
await Bun.sleep(1000);
server.script.push(...script(agent, project));
terminal.press("enter");
await terminal.sees("passes");
// Highlighting comes last.
await Bun.sleep(2000);
await savePicture(terminal, background, resolve(positionals[0] ?? "docs/screenshot.png"));
