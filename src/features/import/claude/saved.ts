import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { namesIn, targetStatOf } from "../../../platform/disk.ts";
import { claudeHome } from "../../../platform/homes.ts";
import { projectRoot } from "../../../platform/paths.ts";
import type { Catalog, Listed } from "../../../store/catalog.ts";
import { type Digest, previewOf } from "../../../store/log.ts";
import { blocksOf, parseRows, type Row, spoken, typedCommand } from "./rows.ts";

/** A conversation that Claude Code saved and Chanto has not taken over. */
export interface ClaudeSession extends Listed {
  file: string;
}

interface Candidate {
  id: string;
  file: string;
  size: number;
  updated: number;
}

const TRANSCRIPT = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.jsonl$/;
/** Claude Code ends a longer folder name with a hash. */
const SLUG_CHARS = 200;
/** How much of each end of a file is read. The second size is for when the first shows no prompt. */
const WINDOWS = [32 * 1024, 1024 * 1024];
const MOST_LISTED = 200;

/** This project's newest conversations. Each word of `search` must be in what a list shows of one. */
export function listClaude(catalog: Catalog, root: string, search = ""): ClaudeSession[] {
  const slug = root.replace(/[^a-zA-Z0-9]/g, "-").slice(0, SLUG_CHARS);
  const words = search.toLowerCase().split(/\s+/);
  return candidates(catalog, (folder) => folder.startsWith(slug), "")
    .slice(0, MOST_LISTED)
    .flatMap(describe)
    .filter((saved) => {
      const { lastPrompt, lastAnswer }: Digest = JSON.parse(saved.digest ?? "{}");
      const text = [saved.id, saved.title, saved.firstPrompt, lastPrompt, lastAnswer].join(" ").toLowerCase();
      return saved.root === root && words.every((word) => text.includes(word));
    });
}

/** By the start of an id, in any project, or by title in this one. */
export function matchingClaude(catalog: Catalog, wanted: string, root: string): ClaudeSession[] {
  const name = wanted.toLowerCase();
  const byId = /^[0-9a-f-]+$/.test(name)
    ? candidates(catalog, () => true, name)
        .slice(0, 2)
        .flatMap(describe)
    : [];
  if (byId.length > 0) return byId;
  return listClaude(catalog, root)
    .filter(({ title }) => title?.toLowerCase() === name)
    .slice(0, 1);
}

/** Newest first. An imported conversation keeps its id, which is how it is known. */
function candidates(catalog: Catalog, isWanted: (folder: string) => boolean, prefix: string): Candidate[] {
  const projects = join(claudeHome(), "projects");
  const found = new Map<string, Candidate>();
  for (const folder of namesIn(projects).filter(isWanted)) {
    for (const name of namesIn(join(projects, folder))) {
      if (!name.startsWith(prefix) || !TRANSCRIPT.test(name)) continue;
      const [id, file] = [name.replace(".jsonl", ""), join(projects, folder, name)];
      const stat = targetStatOf(file);
      if (stat?.isFile() && !catalog.has(id)) found.set(id, { id, file, size: stat.size, updated: stat.mtimeMs });
    }
  }
  return [...found.values()].sort((a, b) => b.updated - a.updated);
}

function describe({ id, file, size, updated }: Candidate): ClaudeSession[] {
  for (const window of WINDOWS) {
    const lines = linesAtEnds(file, size, window);
    const backwards = lines.toReversed();
    const lastPrompt = firstOf(backwards, '"last-prompt"', (row) => row.lastPrompt);
    const firstPrompt =
      firstOf(lines, '"user"', (row) => !typedCommand(said(row, "user")) && said(row, "user")) ?? lastPrompt;
    // The folder's name does not tell a/b from a-b.
    const cwd = firstOf(lines, '"cwd"', (row) => row.cwd);
    if (!firstPrompt || !cwd) continue;
    const digest: Digest = {
      branch: firstOf(backwards, '"gitBranch"', (row) => row.gitBranch),
      lastPrompt: previewOf(lastPrompt ?? firstPrompt),
      lastAnswer: previewOf(firstOf(backwards, '"assistant"', (row) => said(row, "assistant")) ?? ""),
    };
    const title = firstOf(backwards, '"customTitle"', (row) => row.customTitle) ?? null;
    const heading = { id, title, firstPrompt: previewOf(firstPrompt) };
    const place = { file, cwd, root: projectRoot(cwd) };
    return [{ ...heading, ...place, parentId: null, archived: 0, updated, digest: JSON.stringify(digest) }];
  }
  return [];
}

function said(row: Row, type: string): string {
  return row.type !== type || row.isMeta || row.isCompactSummary ? "" : spoken(blocksOf(row));
}

/** Parses only lines that hold `hint`, and only until one gives a text. */
function firstOf(
  lines: string[],
  hint: string,
  pick: (row: Row) => string | false | null | undefined,
): string | undefined {
  for (const line of lines) {
    const [row] = line.includes(hint) ? parseRows(line.trim()).rows : [];
    const text = row && pick(row);
    if (text) return text;
  }
  return undefined;
}

/** The lines that are cut in two do not parse, and so drop out. */
function linesAtEnds(file: string, size: number, window: number): string[] {
  let descriptor: number | undefined;
  try {
    const opened = openSync(file, "r");
    descriptor = opened;
    const read = (start: number, length: number): string => {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.toString("utf8", 0, readSync(opened, bytes, 0, length, start));
    };
    const text = size <= 2 * window ? read(0, size) : `${read(0, window)}\n${read(size - window, window)}`;
    return text.split("\n");
  } catch {
    return [];
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
