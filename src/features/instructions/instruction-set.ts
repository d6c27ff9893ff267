import { dirname } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { InstructionReader, type Instructions } from "../../extensions/instructions/load.ts";
import { folderCandidates, startingCandidates } from "../../extensions/instructions/places.ts";
import { ancestors, isInside, relativePath, shortPath } from "../../platform/paths.ts";

const STANDING = "instructions";

/** A conversation's instruction files: those in force, and those that wait for a file to be touched. */
export class InstructionSet {
  private standing: Instructions[] = [];
  private waiting: Instructions[] = [];
  private readonly visited: Set<string>;
  private readonly reader: InstructionReader;

  private constructor(private readonly agent: Agent) {
    const { runtime } = agent;
    this.visited = new Set(ancestors(runtime.config.cwd));
    this.reader = new InstructionReader(
      runtime.config,
      (path) => agent.hides(path),
      (message) => runtime.notify("warning", message),
    );
  }

  static async load(agent: Agent): Promise<InstructionSet> {
    const set = new InstructionSet(agent);
    const files = await set.reader.read(startingCandidates(agent.runtime.config));
    set.standing = files.filter(({ globs }) => !globs);
    set.waiting = files.filter(({ globs }) => globs);
    agent.runtime.setStatus({ instructionFiles: set.standing.map((file) => set.nameOf(file)) });
    for (const file of set.standing) await set.announce(file, "session_start");
    return set;
  }

  brief(): void {
    if (this.standing.length > 0) {
      const files = this.standing.map((file) => this.present(file)).join("\n\n");
      this.agent.remind(`Follow these instructions. Where they differ, the later file wins.\n\n${files}`, STANDING);
    } else if (this.agent.context.reminded(STANDING)) {
      this.agent.remind("The instruction files that you were given no longer apply.", STANDING);
    }
  }

  /** Loads the files of the folders that hold `path`, and the rules that name it. */
  async touch(path: string): Promise<void> {
    const { config } = this.agent.runtime;
    const folders = ancestors(dirname(path)).filter(
      (folder) => isInside(config.root, folder) && !this.visited.has(folder),
    );
    for (const folder of folders) this.visited.add(folder);
    // A dependency's instructions are for its own authors.
    const own = folders.filter((folder) => !/(^|\/)node_modules(\/|$)/.test(relativePath(config.root, folder)));
    this.waiting.push(...(await this.reader.read(own.reverse().flatMap((folder) => folderCandidates(folder, config)))));
    if (this.waiting.length === 0) return;

    const { default: picomatch } = await import("picomatch");
    const due = this.waiting.filter(
      ({ globs, base }) =>
        !globs || globs.some((glob) => picomatch.isMatch(relativePath(base, path), glob, { dot: true })),
    );
    this.waiting = this.waiting.filter((file) => !due.includes(file));
    for (const file of due) {
      this.agent.remind(
        `These instructions apply to the files that you are working on.\n\n${this.present(file)}`,
        `${STANDING}:${file.path}`,
      );
      await this.announce(file, file.globs ? "path_glob_match" : "nested_traversal");
    }
  }

  private nameOf({ path }: Instructions): string {
    return shortPath(this.agent.runtime.config.root, path);
  }

  private present(file: Instructions): string {
    return `# From ${this.nameOf(file)}\n${file.text}`;
  }

  private async announce({ path, owner }: Instructions, reason: string): Promise<void> {
    const memoryType = owner === "user" ? "User" : "Project";
    await this.agent.announce("InstructionsLoaded", { file_path: path, memory_type: memoryType, load_reason: reason });
  }
}
