import { readFileSync } from "node:fs";
import { join } from "node:path";
import { call, calls, type Files, type Reply } from "../../test/support/index.ts";

export type Tree = Record<string, string>;

const LINES = 400;
const WRITTEN = ["src/a.txt", "src/b.txt"];
const GENERATED = Array.from({ length: 12 }, (_, index) => `gen/${index}.txt`);
/** The agent's files that no step deletes. */
export const LASTING = [...WRITTEN, ...GENERATED];
export const USER_FILE = "notes.txt";

/** Every line names the file and its version, so a torn or misplaced file shows. */
export function stamp(name: string, version: number): string {
  return `${name} ${version}\n`.repeat(LINES);
}

export function isWhole(name: string, text: string): boolean {
  return text === stamp(name, Number(text.slice(name.length, text.indexOf("\n"))));
}

export function startingFiles(): Files {
  return Object.fromEntries([...LASTING, USER_FILE].map((name) => [name, stamp(name, 0)]));
}

export function treeOf(project: string): Tree {
  const names = [...new Bun.Glob("**").scanSync({ cwd: project, dot: true })].filter(
    (name) => !name.startsWith(".git/"),
  );
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(project, name), "utf8")]));
}

/** A turn's steps, each with the files that hold `version` once its result has been sent. */
export function stepsOf(version: number): { reply: Reply; leaves: string[] }[] {
  const created = `new/${version}.txt`;
  // The command renames each file into place, so that a torn file can only be Chanto's doing.
  const command = `rm -f new/*; for f in ${GENERATED.join(" ")}; do yes "$f ${version}" | head -n ${LINES} > ../draft; mv ../draft "$f"; done`;
  const write = (name: string): [string, Record<string, unknown>] => [
    "Write",
    { file_path: name, content: stamp(name, version) },
  ];
  return [
    {
      reply: calls(...WRITTEN.map((name): ReturnType<typeof write> => ["Read", { file_path: name, limit: 1 }])),
      leaves: [],
    },
    { reply: calls(...WRITTEN.map(write)), leaves: WRITTEN },
    { reply: call("Bash", { command }), leaves: GENERATED },
    { reply: call(...write(created)), leaves: [created] },
    { reply: { text: `Finished ${version}.`, chunkChars: 2, paceMs: 1 }, leaves: [] },
  ];
}
