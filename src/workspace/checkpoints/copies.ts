import * as fs from "node:fs";
import { join } from "node:path";
import { namesIn, targetStatOf } from "../../platform/disk.ts";

/** Whole copies of the files that one session edited or restored, by blob id. They need no git. */
export class Copies {
  private readonly folder: string;

  constructor(
    private readonly history: string,
    private readonly sessionId: string,
  ) {
    this.folder = join(copiesFolder(history), sessionId);
  }

  put(hash: string, bytes: Uint8Array): void {
    const path = join(this.folder, hash);
    // A damaged copy is written again.
    if (this.get(hash)?.equals(bytes)) return void fs.utimesSync(path, new Date(), new Date());
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      fs.writeFileSync(`${path}.tmp`, bytes, { mode: 0o600 });
      fs.renameSync(`${path}.tmp`, path);
    } catch (error) {
      fs.rmSync(`${path}.tmp`, { force: true });
      throw error;
    }
  }

  get(hash: string): Buffer | undefined {
    const path = join(this.folder, hash);
    return fs.existsSync(path) ? fs.readFileSync(path) : undefined;
  }

  /** Takes over another session's copies, so that they outlive it. */
  inherit(sessionId: string): void {
    const source = join(copiesFolder(this.history), sessionId);
    if (fs.existsSync(source))
      fs.cpSync(source, this.folder, { recursive: true, force: false, preserveTimestamps: true });
  }

  /** The ids of what other sessions' file tools have written or replaced since `time`. */
  madeByOthersSince(time: number): Set<string> {
    const all = copiesFolder(this.history);
    const isRecent = (path: string): boolean => (targetStatOf(path)?.mtimeMs ?? 0) >= time;
    const others = namesIn(all)
      .filter((id) => id !== this.sessionId)
      .map((id) => join(all, id));
    return new Set(
      others.filter(isRecent).flatMap((folder) => namesIn(folder).filter((hash) => isRecent(join(folder, hash)))),
    );
  }
}

export function copiesFolder(history: string): string {
  return join(history, "copies");
}
