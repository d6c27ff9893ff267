import { existsSync, type FSWatcher, realpathSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { MAX_SETTINGS_BYTES, readText, reasonOf } from "../../../platform/input.ts";
import { withTilde } from "../../../platform/paths.ts";
import type { Problem } from "../../../protocol/problem.ts";
import type { Binding } from "./keymap.ts";

/** Editors save in several steps. */
const SETTLE_MS = 50;

/** Reads the user's keybinding files now and whenever one is saved. Returns the way to stop. */
export function followKeybindings(
  paths: readonly string[],
  apply: (bindings: Binding[], problems: Problem[]) => void,
): () => void {
  const known = new Map<string, { text: string; bindings: Binding[] }>();
  let timer: Timer | undefined;

  async function load(): Promise<void> {
    const problems: Problem[] = [];
    let changed = false;
    for (const path of paths) {
      const before = known.get(path) ?? { text: "", bindings: [] };
      let text = "";
      try {
        if (existsSync(path)) text = readText(path, MAX_SETTINGS_BYTES);
        if (text === before.text) continue;
        const { bindings, faults } = (await import("./parse.ts")).parseKeybindings(text);
        known.set(path, { text, bindings });
        if (faults.length > 0) {
          problems.push({ message: `Some keys in ${withTilde(path)} were left out.`, fix: faults.join("\n") });
        }
      } catch (error) {
        // A half-written file keeps the keys that it gave before.
        known.set(path, { ...before, text });
        problems.push({ message: `${withTilde(path)} could not be read.`, fix: reasonOf(error) });
      }
      changed = true;
    }
    const bindings = paths.flatMap((path) => known.get(path)?.bindings ?? []);
    if (changed) apply(bindings, problems);
  }

  // Folders are watched, since a file may not exist yet or be replaced on saving; a linked file is saved elsewhere.
  const places = new Set(paths.flatMap((path) => (existsSync(path) ? [path, realpathSync(path)] : [path])));
  const watchers = [...places].flatMap((path): FSWatcher[] => {
    const saved = (_: string, name: string | null): void => {
      if (name !== basename(path)) return;
      clearTimeout(timer);
      timer = setTimeout(load, SETTLE_MS);
    };
    try {
      return [watch(dirname(path), { persistent: false }, saved).on("error", () => {})];
    } catch {
      // No such folder, or no watches left: the file is still read at each start.
      return [];
    }
  });
  void load();
  return () => {
    clearTimeout(timer);
    for (const watcher of watchers) watcher.close();
  };
}
