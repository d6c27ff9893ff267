import { dirname, join } from "node:path";
import { sniffEncoding } from "../../platform/encoding.ts";
import { ripgrep } from "../../platform/ripgrep.ts";
import { WINDOWS } from "../../platform/system.ts";
import { missing, readBytes, statFile, statIfThere } from "./disk.ts";
import { listFiles } from "./list.ts";

export interface Search {
  /** A file or a folder. */
  path: string;
  pattern: string;
  glob?: string;
  type?: string;
  ignoreCase?: boolean;
  multiline?: boolean;
  signal: AbortSignal;
}

export interface LineOptions {
  before?: number;
  after?: number;
  onlyMatching?: boolean;
}

export interface FoundLine {
  path: string;
  line: number;
  /** False for a line of context. */
  matches: boolean;
  /** Cut to size around the match. Worked out on demand, since that may read the file. */
  text(): string;
}

const MAX_COLUMNS = 500;
const BYTES_BEFORE_MATCH = 150;
/** Keeps a command line within every system's limit. On Windows that is 32,767 characters. */
const FILES_PER_RUN = WINDOWS ? 64 : 100;
const SCOPE_SAMPLE = 2000;

function matcher({ pattern, ignoreCase, multiline }: Search): string[] {
  return [
    ...["--engine", "auto", "--crlf", "--regexp", pattern],
    ...(ignoreCase ? ["--ignore-case"] : []),
    // Mapping a huge log would count all of it as memory. A multiline search needs it whole in any case.
    ...(multiline ? ["--multiline", "--multiline-dotall"] : ["--no-mmap"]),
  ];
}

function fileFilters({ glob, type }: Search): string[] {
  // Models list several globs with commas or spaces between them. A comma inside braces is the glob's own.
  const globs = glob?.match(/(?:\{[^{}]*\}|[^\s,])+/g) ?? [];
  return [...globs.flatMap((one) => ["--glob", one]), ...(type ? ["--type", type] : [])];
}

function isFolder(path: string): boolean {
  if (statIfThere(path)?.isDirectory()) return true;
  if (!statFile(path)) throw missing(path);
  return false;
}

/** The files that a search covers, whatever they hold. In a large folder, only some of them. */
export async function filesInScope(search: Search): Promise<{ paths: string[]; truncated: boolean }> {
  if (!isFolder(search.path)) return { paths: [search.path], truncated: false };
  const select = ["--files", ...fileFilters(search)];
  const { files, truncated } = await listFiles(search.path, { select, limit: SCOPE_SAMPLE, signal: search.signal });
  return { paths: files.map((file) => join(search.path, file)), truncated };
}

/** Absolute and sorted. Finding them first keeps the search parallel and its results in a steady order. */
export async function matchingFiles(search: Search): Promise<string[]> {
  const { path, signal } = search;
  const select = ["--files-with-matches", ...matcher(search)];
  if (isFolder(path)) {
    const { files } = await listFiles(path, { select: [...select, ...fileFilters(search)], signal });
    return files.map((file) => join(path, file));
  }
  const found: string[] = [];
  const onRecord = (): boolean => found.push(path) === 0;
  await ripgrep([...select, "--null", "--", path], { cwd: dirname(path), separator: "\0", signal, onRecord });
  return found;
}

/** Searches the files in order, until `onOutput` returns false. */
async function searchFiles(
  search: Search,
  files: string[],
  args: string[],
  onOutput: (path: string, output: string) => boolean,
): Promise<void> {
  let wanted = true;
  for (let first = 0; wanted && first < files.length; first += FILES_PER_RUN) {
    const batch = files.slice(first, first + FILES_PER_RUN);
    await ripgrep([...matcher(search), ...args, "--threads", "1", "--with-filename", "--null", "--", ...batch], {
      cwd: dirname(search.path),
      separator: "\n",
      signal: search.signal,
      onRecord(record) {
        const end = record.indexOf("\0");
        // What has no NUL is one of ripgrep's notes, or the start of a name that holds a line break.
        if (end < 0) return true;
        const name = record.slice(0, end);
        const path = batch.includes(name) ? name : batch.find((file) => file.endsWith(`\n${name}`));
        wanted = onOutput(path ?? name, record.slice(end + 1));
        return wanted;
      },
    });
  }
}

export function countMatches(
  search: Search,
  files: string[],
  onCount: (path: string, count: number) => boolean,
): Promise<void> {
  return searchFiles(search, files, ["--count"], (path, output) => onCount(path, Number(output)));
}

export function matchingLines(
  search: Search,
  files: string[],
  { before = 0, after = 0, onlyMatching }: LineOptions,
  onLine: (line: FoundLine) => boolean,
): Promise<void> {
  const args = [
    ...["--line-number", "--column", "--byte-offset", "--max-columns", `${MAX_COLUMNS}`, "--max-columns-preview"],
    ...(onlyMatching ? ["--only-matching"] : ["--before-context", `${before}`, "--after-context", `${after}`]),
  ];
  return searchFiles(search, files, args, (path, output) => {
    const [, line, column, offset, text = ""] = /^(\d+)(?::(\d+):(\d+):|-\d+-)(.*?)\r?$/s.exec(output) ?? [];
    if (!line) return true;
    const isFarAlong = !onlyMatching && Number(column) > MAX_COLUMNS - BYTES_BEFORE_MATCH;
    return onLine({
      path,
      line: Number(line),
      matches: column !== undefined,
      text: () => (isFarAlong && textAround(path, Number(offset) + Number(column) - 1)) || text,
    });
  });
}

/** Part of a long line, read from the file so that the whole line never enters this process. */
function textAround(path: string, offset: number): string | undefined {
  // ripgrep counts offsets after converting to UTF-8.
  if (sniffEncoding(readBytes(path, 2))?.startsWith("utf-16")) return undefined;
  const [text = "", nextLine] = readBytes(path, MAX_COLUMNS, offset - BYTES_BEFORE_MATCH)
    .toString()
    .split(/\r?\n/);
  return `[…]${text.replace(/^\uFFFD+|\uFFFD+$/g, "")}${nextLine === undefined ? "[…]" : ""}`;
}
