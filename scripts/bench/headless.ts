import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Files, Scratch } from "../../test/support/scratch.ts";
import type { Reply } from "../../test/support/script.ts";
import { chanto } from "./agents.ts";
import { Lane, type Run } from "./lane.ts";
import { median, type Sample, type Workload, warm } from "./workload.ts";

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
const sourcePath = (index: number): string => `src/part-${Math.floor(index / 100)}/file-${index}.ts`;
const marker = (index: number): string => `// Module number ${index}.`;

/** Each differs from the rest, since an agent may stop a model that repeats itself. */
function sourceFiles(count: number): Files {
  const text = (index: number): string =>
    [marker(index), ...range(12).map((line) => `export const value${line} = ${index} + ${line};`), ""].join("\n");
  return Object.fromEntries(range(count).map((index) => [sourcePath(index), text(index)]));
}

function firstRequestMs({ requests, startedAt }: Run): number {
  return (requests[0]?.receivedAt ?? Number.NaN) - startedAt;
}

function firstRequestKb({ requests }: Run): number {
  return Buffer.byteLength(requests[0]?.raw ?? "") / 1000;
}

/** From the end of each reply to the next request. */
function gaps({ requests }: Run): number[] {
  return requests.slice(1).map(({ receivedAt }, index) => receivedAt - (requests[index]?.answeredAt ?? Number.NaN));
}

async function readFiles(lane: Lane, count: number, weigh = false): Promise<Run> {
  const replies = range(count).map((index) => ({ calls: [lane.agent.read(lane.path(sourcePath(index)))] }));
  const run = await lane.turn(replies, { weigh });
  const unread = run.requests.slice(1).find(({ lastResult }, index) => !lastResult.includes(marker(index)));
  if (unread) throw new Error(`a read gave: ${unread.lastResult}`);
  return run;
}

async function writeByShell(lane: Lane, count: number, delayMs: number, cwd = lane.project): Promise<Run> {
  const stamp = crypto.randomUUID().slice(0, 8);
  const replies = range(count).map(
    (index): Reply => ({ calls: [lane.agent.shell(`echo ${stamp} > out-${index}.txt`)], delayMs }),
  );
  const run = await lane.turn(replies, { cwd });
  for (const index of range(count)) {
    const path = join(cwd, `out-${index}.txt`);
    if (readFileSync(path, "utf8") !== `${stamp}\n`) throw new Error(`command ${index} did not write its file`);
    rmSync(path);
  }
  return run;
}

const version: Workload = {
  rows: { version: { label: "`--version`, ms", target: { times: 0.5 } } },
  runs: 15,
  async prepare(agent, owned) {
    const lane = owned.use(new Lane(agent));
    const sample = async (): Promise<Sample> => ({
      version: (await lane.execute([agent.executable, "--version"])).wallMs,
    });
    await sample();
    return sample;
  },
};

const oneTurn: Workload = {
  rows: {
    start: { label: "Spawn to first request, ms", target: { times: 0.25 } },
    turn: { label: "One headless turn, ms", target: { times: 0.33 } },
    "turn-rss": { label: "Its peak RSS, MB", target: { times: 0.5 } },
    request: { label: "First request, KB", target: { atMost: 12 } },
    "bare-request": { label: "First request with `--bare`, KB", target: { atMost: 2.7 } },
  },
  runs: 7,
  async prepare(agent, owned) {
    const lane = await warm(owned.use(new Lane(agent)));
    const bare = agent.name === chanto.name && (await lane.turn([], { args: ["--bare", ...agent.headless] }));
    return async () => {
      const run = await lane.turn([]);
      return {
        start: firstRequestMs(run),
        turn: run.wallMs,
        "turn-rss": (await lane.turn([], { weigh: true })).peakMb,
        request: firstRequestKb(run),
        ...(bare && { "bare-request": firstRequestKb(bare) }),
      };
    };
  },
};

const steps: Workload = {
  rows: {
    read: { label: "Read step: reply's end to next request, ms", target: { times: 0.5 } },
    shell: { label: "Shell step that writes a file (model takes 100 ms), ms", target: { times: 1 } },
  },
  runs: 3,
  async prepare(agent, owned) {
    const lane = await warm(owned.use(new Lane(agent, { files: sourceFiles(20) })));
    return async () => ({
      read: median(gaps(await readFiles(lane, 20))),
      shell: median(gaps(await writeByShell(lane, 10, 100))),
    });
  },
};

const longSession: Workload = {
  rows: {
    "read-500": { label: "Read step 500, ms", target: { times: 0.5 } },
    "rss-500": { label: "Peak RSS over 500 steps, MB", target: { times: 0.5 } },
    resume: { label: "Resume those 500 steps to first request, ms", target: { times: 0.5 } },
  },
  runs: 1,
  async prepare(agent, owned) {
    const lane = await warm(owned.use(new Lane(agent, { files: sourceFiles(500) })));
    return async () => {
      const run = await readFiles(lane, 500, true);
      const resumes: number[] = [];
      for (const _ of range(3)) {
        const resumed = await lane.turn([], { args: agent.resume });
        if (!resumed.requests[0]?.raw.includes(marker(499))) throw new Error("the resumed session lacks its steps");
        resumes.push(firstRequestMs(resumed));
      }
      return { "read-500": median(gaps(run).slice(-20)), "rss-500": run.peakMb, resume: median(resumes) };
    };
  },
};

/** Made once for all the agents. */
let bigProject: Scratch | undefined;

const bigRepository: Workload = {
  rows: {
    "big-first": { label: "30,000 files, five writing shell steps: first task, ms", target: { times: 2 } },
    "big-later": { label: "The same, later tasks, ms", target: { times: 1 } },
  },
  runs: 2,
  async prepare(agent, owned) {
    bigProject ??= owned.use(new Scratch({ files: sourceFiles(30_000), git: true }));
    const { project } = bigProject;
    const task = async (lane: Lane): Promise<number> => {
      const { wallMs, requests } = await writeByShell(lane, 5, 500, project);
      // The model's own time does not count.
      return requests.reduce((rest, { receivedAt, answeredAt = receivedAt }) => rest - answeredAt + receivedAt, wallMs);
    };
    return async () => {
      await using lane = new Lane(agent, { otherProjects: [project] });
      await warm(lane);
      return { "big-first": await task(lane), "big-later": await task(lane) };
    };
  },
};

export const HEADLESS: readonly Workload[] = [version, oneTurn, steps, longSession, bigRepository];
