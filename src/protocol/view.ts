export type Tone = "plain" | "dim" | "success" | "warning" | "error";

/** One run of a unified diff; each line starts with " ", "+", "-" or "\". */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

export interface FileChange {
  /** Relative to the project where the file lies inside it, else absolute. */
  path: string;
  kind: "created" | "modified" | "deleted";
  added: number;
  removed: number;
  /** Empty for a binary or very large change. */
  hunks: Hunk[];
}

/** Something to show. Commands, tools and dialogs describe it; each frontend draws it its own way. */
export type View =
  | { kind: "text"; text: string; tone?: Tone }
  | { kind: "markdown"; text: string }
  | { kind: "code"; text: string; language?: string }
  | { kind: "table"; title?: string; columns?: string[]; rows: string[][]; align?: ("left" | "right")[] }
  | { kind: "diff"; files: FileChange[] }
  | { kind: "group"; views: View[] };
