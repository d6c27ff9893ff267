/** Times dist/chanto in a project of 300,000 files. Usage: bun scripts/bench/huge.ts [files] */

import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Scratch } from "../../test/support/scratch.ts";
import type { Reply } from "../../test/support/script.ts";
import { buildIfStale, EXECUTABLE } from "../build.ts";
import { chanto } from "./agents.ts";
import { Lane, PROMPT } from "./lane.ts";
import { warm } from "./workload.ts";

const FILES = Number(process.argv[2] ?? 300_000);
const FILES_PER_FOLDER = 100;
const MODEL_MS = 500;

function fill(project: string): void {
  for (let index = 0; index < FILES; index++) {
    const folder = join(project, `part-${Math.floor(index / FILES_PER_FOLDER)}`);
    if (index % FILES_PER_FOLDER === 0) mkdirSync(folder);
    writeFileSync(join(folder, `file-${index}.ts`), `// ${index}\n`);
  }
}

/** Three writing commands and an edit, then `/undo`. Throws unless that takes back at least the edit. */
async function task(label: string, lane: Lane, project: string): Promise<void> {
  const file_path = join(project, "edited.txt");
  writeFileSync(file_path, "old");
  const commands = [1, 2, 3].map((n) => chanto.shell(`echo ${crypto.randomUUID()} > out-${n}.txt`));
  const calls = [...commands, chanto.read(file_path), { name: "Write", input: { file_path, content: "new" } }];
  const requests = lane.play([...calls.map((one): Reply => ({ calls: [one], delayMs: MODEL_MS })), { text: "Done." }]);
  const { startedAt, wallMs, output } = await lane.execute([EXECUTABLE, ...chanto.headless, PROMPT], project);
  const edited = readFileSync(file_path, "utf8");
  await lane.execute([EXECUTABLE, "-c", ...chanto.headless, "/undo"], project);
  if (edited !== "new" || readFileSync(file_path, "utf8") !== "old") throw new Error(`${label}: no edit was undone`);

  const ends = [startedAt, ...requests.map(({ answeredAt = Number.NaN }) => answeredAt)];
  const starts = [...requests.map(({ receivedAt }) => receivedAt), startedAt + wallMs];
  const waits = starts.map((start, index) => (start - (ends[index] ?? Number.NaN)).toFixed(0));
  const warning = /No snapshot[^:]*: (.*)/.exec(output)?.[1] ?? "";
  console.log(`| ${label} | ${waits.join(" | ")} | ${warning} |`);
}

buildIfStale();
await using huge = new Scratch();
fill(huge.project);
const newLane = (): Promise<Lane> =>
  warm(new Lane({ ...chanto, executable: EXECUTABLE }, { otherProjects: [huge.project] }));

console.log("| Waits, ms | First request | Command 1 | 2 | 3 | Read | Edit | Exit | Fallback |");
console.log(`|${" --- |".repeat(9)}`);
await using lane = await newLane();
await task("A small project", lane, lane.project);
await task(`${FILES} files, first task`, lane, huge.project);
await task("A later task", lane, huge.project);
await using tight = await newLane();
appendFileSync(join(tight.chantoHome, "config.toml"), "[history]\ntimeout_ms = 100\n");
await task("With timeout_ms = 100", tight, huge.project);
