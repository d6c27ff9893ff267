import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Runtime } from "../../agent/runtime.ts";
import { replaceFile } from "../../config/write.ts";
import { orNothing } from "../../platform/disk.ts";
import { readLimited } from "../../platform/input.ts";
import { chantoHome, projectKey, withTilde } from "../../platform/paths.ts";
import { jsonIn } from "../../protocol/json.ts";
import { toProblem } from "../../protocol/problem.ts";

const MOST_PROMPTS = 1000;
const TRIM_AT_BYTES = 2_000_000;
/** A longer prompt is recalled only until Chanto exits. */
const LONGEST_SAVED = 100_000;

export function promptHistory(runtime: Runtime): PromptHistory {
  return new PromptHistory(runtime);
}

/** One file a project, of one JSON string a line. Sessions share it by appending. */
class PromptHistory {
  /** This session's prompts as typed, by the form in which they are saved. */
  private readonly own = new Map<string, string>();
  private warned = false;

  constructor(private readonly runtime: Runtime) {}

  private get path(): string {
    return join(chantoHome(), "prompts", `${projectKey(this.runtime.config.root)}.jsonl`);
  }

  list(): string[] {
    const others = this.saved().filter((text) => !this.own.has(text));
    return [...[...this.own.values()].reverse(), ...others].slice(0, MOST_PROMPTS);
  }

  add(text: string, redacted: string): void {
    if (!text.trim()) return;
    this.own.delete(redacted);
    this.own.set(redacted, text);
    if (this.runtime.config.launch.ephemeral || text.length > LONGEST_SAVED) return;
    const { path } = this;
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      // The newline goes first, so that a line cut short by a crash cannot spoil this one.
      appendFileSync(path, `\n${JSON.stringify(redacted)}`, { mode: 0o600 });
      if (statSync(path).size > TRIM_AT_BYTES) this.trim();
    } catch (error) {
      if (!this.warned)
        this.runtime.notify(
          "warning",
          `Could not save the prompt history in ${withTilde(path)}: ${toProblem(error).message}`,
        );
      this.warned = true;
    }
  }

  /** Newest first, each once. */
  private saved(): string[] {
    const lines = orNothing(() => String(readLimited(this.path)))?.split("\n") ?? [];
    const prompts = lines.reverse().map((line) => jsonIn(line.trim()));
    return [...new Set(prompts.filter((prompt) => typeof prompt === "string"))].slice(0, MOST_PROMPTS);
  }

  private trim(): void {
    let room = TRIM_AT_BYTES / 2;
    const lines = this.saved().map((text) => JSON.stringify(text));
    const kept = lines.filter((line) => {
      room -= Buffer.byteLength(line);
      return room > 0;
    });
    replaceFile(this.path, kept.reverse().join("\n"));
  }
}
