import type { Copies } from "./copies.ts";
import type { ShadowGit } from "./shadow-git.ts";
import { blobHash, type FileState, hashOf, readVersion } from "./version.ts";

/** The bytes behind versions, gathered for one rewind or one diff. */
export class Contents {
  private readonly held = new Map<string, Buffer>();

  constructor(
    private readonly copies: Copies,
    private readonly stores: ShadowGit[],
    readonly maxFileBytes: number,
  ) {}

  /** Makes `get` work for these states, as far as they are still stored. */
  async load(states: FileState[]): Promise<void> {
    const wanted = new Set(states.flatMap((state) => hashOf(state) ?? []));
    const missing = (): string[] => [...wanted].filter((hash) => !this.held.has(hash));
    for (const hash of missing()) {
      const copy = this.copies.get(hash);
      // A copy that a power cut left short must not be restored as the file.
      if (copy && blobHash(copy) === hash) this.held.set(hash, copy);
    }
    for (const store of this.stores) {
      const found = await store.objects(missing()).catch(() => []);
      for (const [hash, bytes] of found) this.held.set(hash, bytes);
    }
  }

  get heldBytes(): number {
    return this.held.values().reduce((sum, bytes) => sum + bytes.length, 0);
  }

  get(hash: string): Buffer | undefined {
    return this.held.get(hash);
  }

  hold(bytes: Buffer): string {
    const hash = blobHash(bytes);
    this.held.set(hash, bytes);
    return hash;
  }

  /** What is at a path now, read from the file itself and not from a snapshot. */
  current(path: string): FileState {
    const { state, bytes } = readVersion(path, this.maxFileBytes);
    if (bytes && state && state !== "unknown") this.held.set(state.hash, bytes);
    return state;
  }

  /** Stores these states with a session, so that they can be had again after a crash. */
  save(states: FileState[], copies = this.copies): void {
    for (const hash of states.flatMap((state) => hashOf(state) ?? [])) {
      const bytes = this.held.get(hash);
      if (bytes) copies.put(hash, bytes);
    }
  }
}
