import { existsSync, statSync } from "node:fs";
import type { Agent } from "../agent/agent.ts";
import type { Preview, ToolOutput } from "../agent/tool.ts";
import { canonicalPath } from "../platform/disk.ts";
import { decode, type Encoding, encode, withLf } from "../platform/encoding.ts";
import type { JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import type { FileChange, Hunk } from "../protocol/view.ts";
import { fileChange, hunksText } from "../workspace/files/change.ts";
import { fingerprint, missing, readWhole } from "../workspace/files/disk.ts";
import { addedMarkers, coversContent } from "../workspace/files/markers.ts";
import { type Replacement, replaceText } from "../workspace/files/replace.ts";
import { rewritten } from "../workspace/files/splice.ts";
import { writeFiles } from "../workspace/files/write.ts";
import { filePath, modelPath, projectPath } from "./paths.ts";
import { markSeen, requireSeen, type Seen } from "./seen-files.ts";

/** What happened to the first file, under Claude Code's names. */
export interface Outcome {
  filePath: string;
  /** Null for a new file, or one too large to keep in the log with each edit. */
  originalFile: string | null;
  structuredPatch: Hunk[];
  userModified: boolean;
}

/** Text is undefined where there is no file. */
interface DraftFile {
  readonly path: string;
  readonly before: string | undefined;
  text: string | undefined;
  encoding: Encoding;
  mode?: number;
}

const MAX_ORIGINAL_CHARS = 50_000;

/** Changes to files, held in memory until all of them are known to be sound. */
export class Draft {
  private readonly files = new Map<string, DraftFile>();
  /** The same files, by the names that the call gives them. */
  private readonly named = new Map<string, DraftFile>();
  private readonly notes = new Set<string>();
  private showDiff = false;

  constructor(private readonly agent: Agent) {}

  exists(path: string): boolean {
    return this.open(path).text !== undefined;
  }

  text(path: string): string {
    const file = this.open(path);
    if (file.text === undefined) throw missing(file.path);
    return file.text;
  }

  /** Takes the text as it is. Undefined deletes the file. */
  set(path: string, text: string | undefined): void {
    this.open(path).text = text;
  }

  /** Replaces all of a file's text, keeping its line endings. */
  rewrite(path: string, text: string): void {
    const file = this.open(path);
    file.text = rewritten(file.text ?? "", file.encoding === "utf-8" ? text : text.replace(/^\uFEFF/, ""));
    if (file.text !== text && file.text.includes("\r\n")) this.notes.add("The file's CRLF line endings were kept.");
  }

  /** An empty `old_string` creates the file. */
  replace(path: string, replacement: Replacement): void {
    const original = replacement.old_string === "" && !this.exists(path) ? "" : this.text(path);
    const { text, count, loose } = replaceText(original, replacement);
    this.set(path, text);
    if (count > 1) this.notes.add(`Replaced ${count} matches.`);
    if (loose) this.flag("old_string differed from the file in spacing or punctuation. Check the change:");
  }

  move(from: string, to: string): void {
    const [text, source, target] = [this.text(from), this.open(from), this.open(to)];
    const mode = source.before === undefined ? source.mode : statSync(source.path).mode;
    source.text = undefined;
    Object.assign(target, { text, encoding: source.encoding, mode });
  }

  note(text: string): void {
    this.notes.add(text);
  }

  /** Tells the model that the change is not quite what it sent, and shows it the diff. */
  flag(reason: string): void {
    this.notes.add(reason);
    this.showDiff = true;
  }

  preview(): Preview {
    const files = [...this.files.values()];
    for (const file of files) this.bytesToWrite(file);
    const [{ path, text } = {}] = files;
    const amendable = files.length === 1 && path && text !== undefined ? { path, text: withLf(text) } : undefined;
    return { view: { kind: "diff", files: files.map((file) => this.changeOf(file)) }, amendable };
  }

  commit(describe: (outcome: Outcome) => JsonObject, amended?: string): ToolOutput {
    const { agent } = this;
    const files = [...this.files.values()];
    const first = files[0] as DraftFile;
    const userModified = amended !== undefined && withLf(amended) !== withLf(first.text ?? "");
    if (userModified) {
      this.rewrite(first.path, amended);
      this.flag("The user changed your text before approving it. Keep their version:");
    }

    const changed = files.filter(({ before, text }) => before !== text);
    const writes = changed.map((file) => ({ path: file.path, bytes: this.bytesToWrite(file), mode: file.mode }));
    writeFiles(writes);
    const seen: Seen = {};
    for (const { path, bytes } of writes) if (bytes) Object.assign(seen, markSeen(agent, path, fingerprint(bytes)));

    const changes = changed.map((file) => this.changeOf(file));
    const lines = changes.map(({ kind, added, removed }, index) => {
      const verb = { created: "Created", modified: "Updated", deleted: "Deleted" }[kind];
      return `${verb} ${modelPath(agent, changed[index]?.path ?? "")} (+${added} -${removed}).`;
    });
    if (changed.length === 0) lines.push("Nothing changed: the file already has this content.");
    const diffs = this.showDiff ? changes.map(hunksText) : [];
    const outcome: Outcome = {
      filePath: first.path,
      originalFile: first.before !== undefined && first.before.length <= MAX_ORIGINAL_CHARS ? first.before : null,
      structuredPatch: changes[0]?.hunks ?? [],
      userModified,
    };
    return {
      content: [...lines, ...this.notes, ...diffs].join("\n"),
      display: { changes, data: { ...describe(outcome), seen } },
    };
  }

  private open(name: string): DraftFile {
    return this.named.getOrInsertComputed(name, () => this.load(name));
  }

  private load(name: string): DraftFile {
    const path = filePath(this.agent, name);
    const key = existsSync(path) ? canonicalPath(path) : path;
    const known = this.files.get(key);
    if (known) return known;

    const bytes = readWhole(path);
    const decoded = bytes && decode(bytes);
    if (bytes && !decoded) throw new Failure(`${path} is a binary file.`, { fix: "Change it with a shell command." });
    if (bytes) requireSeen(this.agent, path, bytes);
    const file = { path, before: decoded?.text, text: decoded?.text, encoding: decoded?.encoding ?? "utf-8" };
    this.files.set(key, file);
    return file;
  }

  private changeOf({ path, before, text }: DraftFile): FileChange {
    return fileChange(projectPath(this.agent, path), before, text);
  }

  private bytesToWrite({ before = "", text, encoding }: DraftFile): Buffer | undefined {
    if (text === undefined) return undefined;
    const markers = addedMarkers(before, text);
    const asSeen = markers.length > 0 ? this.agent.redact(before) : "";
    for (const marker of markers) {
      if (coversContent(marker, before, text, asSeen)) {
        throw new Failure(`${marker} stands for a secret in this file, and writing it would destroy that secret.`, {
          fix: "Use Edit on the text around it, leaving the marker out of both strings.",
        });
      }
      this.notes.add(`${marker} was written as it stands, not as a secret's value.`);
    }
    return encode({ text, encoding });
  }
}
