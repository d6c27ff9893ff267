import { Failure } from "../../protocol/problem.ts";

/** One run of changes within a file. */
export interface Chunk {
  /** Lines to find first, one after the other, such as a class and then its method. */
  anchors: string[];
  old: string[];
  next: string[];
  atEnd: boolean;
}

export interface FilePatch {
  action: "Add" | "Delete" | "Update";
  path: string;
  moveTo?: string;
  chunks: Chunk[];
}

const FORMAT_HELP =
  'Between "*** Begin Patch" and "*** End Patch", start each file with "*** Add File: path", "*** Update File: path" or "*** Delete File: path", and each of its lines with " ", "-", "+" or "@@".';

function malformed(what: string): Failure {
  return new Failure(`The patch was not applied: ${what}.`, { fix: FORMAT_HELP });
}

/** Reads Codex's patch format. Text around the patch, such as a heredoc or a code fence, is ignored. */
export function parsePatch(patch: string): FilePatch[] {
  const lines = patch.split(/\r?\n/);
  const begin = lines.findIndex((line) => line.trim() === "*** Begin Patch");
  const end = lines.findLastIndex((line) => line.trim() === "*** End Patch");
  if (begin < 0 || end < begin) throw malformed(`it has no "*** ${begin < 0 ? "Begin" : "End"} Patch" line`);

  const files: FilePatch[] = [];
  const body = lines.slice(begin + 1, end);
  const gaps = gapsIn(body);
  for (const [index, line] of body.entries()) {
    const [, action, path] = /^\*\*\* (Add|Delete|Update) File: *(\S.*)$/.exec(line) ?? [];
    const file = files.at(-1);
    if (path) files.push({ action: action as FilePatch["action"], path: path.trim(), chunks: [] });
    else if (line === "" && (!file?.chunks.length || gaps.has(index))) continue;
    else if (!file || !addLine(file, line)) {
      throw malformed(`line ${begin + index + 2} (${JSON.stringify(line.slice(0, 80))}) does not fit there`);
    }
  }
  if (files.length === 0) throw malformed("it names no file");
  const idle = files.find(({ action, moveTo, chunks }) => action === "Update" && !moveTo && chunks.length === 0);
  if (idle) throw malformed(`it has no changes for ${idle.path}`);
  return files;
}

/** An empty line is a blank line of the file, unless it only sets two parts of the patch apart. */
function gapsIn(lines: string[]): Set<number> {
  const gaps = new Set<number>();
  for (let index = lines.length - 1; index >= 0; index--) {
    if (lines[index] === "" && (gaps.has(index + 1) || /^(@@|\*\*\* )/.test(lines[index + 1] ?? "@@"))) gaps.add(index);
  }
  return gaps;
}

/** False if the line has no place in this file's part. */
function addLine(file: FilePatch, line: string): boolean {
  const [mark = " ", text] = [line[0], line.slice(1)];
  if (file.action === "Delete" || (file.action === "Add" && line !== "" && mark !== "+")) return false;
  if (line.startsWith("*** Move to:")) {
    file.moveTo = line.slice("*** Move to:".length).trim();
    return file.moveTo !== "";
  }
  let chunk = file.chunks.at(-1);
  if (!chunk || (line.startsWith("@@") && chunk.old.length + chunk.next.length > 0)) {
    chunk = { anchors: [], old: [], next: [], atEnd: false };
    file.chunks.push(chunk);
  }
  if (line.startsWith("@@")) {
    // A unified diff's line numbers are passed over.
    const anchor = line.replace(/^@@( -[\d,]+ \+[\d,]+ @@.*)?/, "").trim();
    if (anchor) chunk.anchors.push(anchor);
  } else if (line.trim() === "*** End of File") chunk.atEnd = true;
  else if (!" +-".includes(mark)) return false;
  else {
    if (mark !== "+") chunk.old.push(text);
    if (mark !== "-") chunk.next.push(text);
  }
  return true;
}
