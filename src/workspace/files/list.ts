import { ripgrep } from "../../platform/ripgrep.ts";
import { requireFolder } from "./disk.ts";

export interface ListOptions {
  limit?: number;
  signal?: AbortSignal;
  /** Only the paths that it accepts are kept, and count toward the limit. */
  filter?(path: string): boolean;
  /** Arguments for ripgrep that choose the files, in place of `--files`. */
  select?: string[];
}

export interface FileList {
  /** Relative to the folder, with forward slashes, sorted. */
  files: string[];
  /** There are more than the limit. Which ones were kept is then down to chance. */
  truncated: boolean;
}

const DEFAULT_LIMIT = 200_000;

/** How every search walks a folder: with dotfiles, without ignored files and version control's own. */
const WALK = [
  ...["--hidden", "--no-require-git", "--glob", "!{.git,.hg,.svn,.jj}"],
  ...["--null", "--path-separator", "/", "--", "."],
];

export async function listFiles(folder: string, options: ListOptions = {}): Promise<FileList> {
  const { limit = DEFAULT_LIMIT, signal, filter, select = ["--files"] } = options;
  const files: string[] = [];
  await ripgrep([...select, ...WALK], {
    cwd: folder,
    separator: "\0",
    signal,
    onRecord(record) {
      const path = record.slice("./".length);
      if (!filter || filter(path)) files.push(path);
      return files.length <= limit;
    },
  });
  return { files: files.slice(0, limit).sort(), truncated: files.length > limit };
}

/** Matched here and not by ripgrep, whose own globs would bring ignored files back in. */
export async function globFiles(folder: string, glob: string, signal: AbortSignal): Promise<FileList> {
  requireFolder(folder);
  const { default: picomatch } = await import("picomatch");
  // Folders such as app/(shop)/ are far more common in a pattern than groups are.
  const matches = picomatch(glob.replace(/(?<=^|\/)\(([^/()|]*)\)(?=\/)/g, "\\($1\\)"), { dot: true });
  return listFiles(folder, { filter: (path) => matches(path), signal });
}
