import { cpus, networkInterfaces } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildIfStale } from "../build.ts";
import { AGENTS } from "./agents.ts";
import { HEADLESS } from "./headless.ts";
import { Lane, type Racer } from "./lane.ts";
import { race } from "./race.ts";
import { markdownTable, type Result } from "./report.ts";
import { TUI } from "./tui.ts";
import type { Workload } from "./workload.ts";

const WORKLOADS = [...HEADLESS, ...TUI];
const rowsOf = (workloads: readonly Workload[]): string[] => workloads.flatMap(({ rows }) => Object.keys(rows));
const GROUPS = new Map(Object.entries({ headless: rowsOf(HEADLESS), tui: rowsOf(TUI) }));
const AGENT_NAMES = AGENTS.map(({ name }) => name);

const USAGE = `Races dist/chanto against the coding agents that are installed.

  --rows a,b     ${[...GROUPS.keys(), ...rowsOf(WORKLOADS)].join(", ")}
  --agents a,b   ${AGENT_NAMES.join(", ")}
  --runs N       Runs of each workload, in place of its own count
  --peers DIR    A node_modules folder that holds peers (or CHANTO_BENCH_PEERS); the PATH is searched next`;

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function choose(list: string | undefined, known: string[], groups = new Map<string, string[]>()): string[] {
  const chosen = list?.split(",").flatMap((name) => groups.get(name) ?? name) ?? known;
  const unknown = chosen.find((name) => !known.includes(name));
  return unknown === undefined ? chosen : refuse(`"${unknown}" is not one of the choices.\n\n${USAGE}`);
}

/** Starts this script again where there is no network but loopback, and where no process outlives it. */
async function isolate(): Promise<number> {
  const missing = ["unshare", "ip", "time"].filter((program) => !Bun.which(program));
  if (missing.length > 0) refuse(`The benchmark runs on Linux and needs these programs: ${missing.join(", ")}.`);
  const user = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const unshare = ["unshare", ...user, "--net", "--pid", "--kill-child", "--mount-proc"];
  // The shell stays as the first process, to reap orphans.
  const script = ["sh", "-c", 'ip link set lo up && "$@"; exit', "sh", ...process.argv, "--isolated"];
  return Bun.spawn([...unshare, ...script], { stdio: ["ignore", "inherit", "inherit"] }).exited;
}

async function describe(agent: Racer): Promise<string> {
  await using lane = new Lane(agent);
  const { output } = await lane.execute([agent.executable, "--version"]);
  return `${agent.name} ${output.match(/\d+\.\d+\.\d+/)?.[0]}`;
}

const { values: flags } = parseArgs({
  options: {
    rows: { type: "string" },
    agents: { type: "string" },
    runs: { type: "string" },
    peers: { type: "string", default: process.env.CHANTO_BENCH_PEERS },
    help: { type: "boolean" },
    isolated: { type: "boolean" },
  },
});
if (flags.help) {
  console.log(USAGE);
  process.exit(0);
}
if (flags.runs && !/^[1-9]\d*$/.test(flags.runs)) refuse("--runs takes a whole number above 0.");
const rows = choose(flags.rows, rowsOf(WORKLOADS), GROUPS);
const names = choose(flags.agents, AGENT_NAMES);
const path = [...(flags.peers ? [resolve(flags.peers, ".bin")] : []), process.env.PATH].join(":");

if (!flags.isolated) {
  if (names.includes("chanto")) buildIfStale();
  process.exit(await isolate());
}
if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) refuse("The network was not cut off.");

const agents = AGENTS.filter(({ name }) => names.includes(name)).flatMap((agent): Racer[] => {
  const executable = agent.locate(path);
  if (!executable) console.error(`${agent.name} is not installed.`);
  return executable ? [{ ...agent, executable }] : [];
});

const results: Result[] = [];
for (const workload of WORKLOADS) {
  const wanted = rowsOf([workload]).filter((row) => rows.includes(row));
  if (wanted.length === 0) continue;
  console.error(`Measuring ${wanted.join(", ")}…`);
  const measured = await race(workload, agents, Number(flags.runs ?? workload.runs));
  results.push(...wanted.flatMap((row) => measured.get(row) ?? []));
}

const versions = await Promise.all(agents.map(describe));
const columns = agents.map(({ name }) => name);
console.log(markdownTable(results, columns));
console.log(`\nMedians on ${cpus().length} cores (${cpus()[0]?.model}). ${versions.join(", ")}.`);
