// Whether memory, open files and processes stay flat over one long turn. Linux only. Takes [steps] [print|tui].
import { statSync } from "node:fs";
import { join } from "node:path";
import { App, call, type Reply, type Step } from "../../test/support/index.ts";
import { openTerminal } from "../../test/support/terminal.ts";
import { cpuMs, openFiles, processesOf, residentMb } from "./processes.ts";

const [steps = "5000", only] = process.argv.slice(2);
const STEPS = Number(steps);
const WINDOW = 128_000;
const FILES = 50;
const SAMPLES = 10;

const path = (index: number): string => `src/part_${index % FILES}.ts`;
const SOURCE = `// version 0\n${Array.from({ length: 100 }, (_, line) => `export const value${line} = ${line};\n`).join("")}`;

/** Rounds of five: read a file, edit it, search, run a command that reads, and one that writes. */
function replyAt(step: number): Reply {
  const round = Math.floor(step / 5);
  const file_path = path(round);
  const version = Math.floor(round / FILES);
  const work = [
    call("Read", { file_path }),
    call("Edit", { file_path, old_string: `// version ${version}\n`, new_string: `// version ${version + 1}\n` }),
    call("Grep", { pattern: `value${round % 100} `, output_mode: "content" }),
    call("Bash", { command: `tail -n 20 ${file_path}` }),
    call("Bash", { command: `echo ${round} | tee out_${round % FILES}.txt` }),
  ];
  return { ...work[step % 5], text: `Step **${step}**.\n\n\`\`\`ts\nconst step${step} = 1;\n\`\`\`` };
}

async function endure(frontend: string): Promise<void> {
  const rows: Record<number, object> = {};
  const ended = Promise.withResolvers<void>();
  let [step, compactions, failures, pid, cpuBefore] = [0, 0, 0, 0, 0];

  function sample(): void {
    const cpu = cpuMs(pid);
    rows[step] = {
      "RSS, MB": Math.round(residentMb(pid)),
      "open files": openFiles(pid),
      "other processes": processesOf(app.home).length - 1,
      "CPU a step, ms": Number(((cpu - cpuBefore) / (STEPS / SAMPLES)).toFixed(1)),
      "database, MB": Number((statSync(join(app.chantoHome, "sessions.db")).size / 2 ** 20).toFixed(1)),
      compactions,
      "failed calls": failures,
    };
    cpuBefore = cpu;
  }

  const otherwise: Step = (request) => {
    // Thousands of whole histories would not fit in memory.
    app.server.requests.length = app.server.hits.length = 0;
    if (request.messages.at(-1)?.role === "user" && /summar/i.test(request.messages.at(-1)?.text ?? "")) {
      compactions++;
      return "The parts are being edited one after another. ".repeat(40);
    }
    if (request.results.at(-1)?.isError) failures++;
    if (step > 0 && step % (STEPS / SAMPLES) === 0) sample();
    if (step < STEPS) return replyAt(step++);
    ended.resolve();
    return "All done.";
  };
  await using app: App = new App({
    git: true,
    wire: "messages",
    window: WINDOW,
    files: Object.fromEntries(Array.from({ length: FILES }, (_, index) => [path(index), SOURCE])),
    config: `warm_cache = false\nmax_turns = ${STEPS + 10}\nmode = "acceptEdits"`,
    otherwise,
  });
  const args = ["Edit the parts", "--allowedTools=Bash"];
  if (frontend === "print") {
    const running = app.start(["-p", ...args]);
    pid = running.pid;
    const { code, stderr } = await running.end();
    if (code !== 0) throw new Error(`It ended at step ${step}: ${stderr}`);
  } else {
    const terminal = await openTerminal(app, args, { columns: 120, rows: 40 });
    pid = terminal.process.pid;
    for (let before = -1; Bun.peek.status(ended.promise) === "pending"; ) {
      if (step === before) throw new Error(`It stopped at step ${step}:\n${terminal.screen}`);
      before = step;
      terminal.output = "";
      await Promise.race([ended.promise, Bun.sleep(10_000)]);
    }
    await terminal.sees("All done.");
  }
  console.log(frontend);
  console.table(rows);
}

for (const frontend of only ? [only] : ["print", "tui"]) await endure(frontend);
