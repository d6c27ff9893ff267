import { existsSync } from "node:fs";
import type { Call } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { plural } from "../../platform/text.ts";
import { whyWithheld } from "../composer/attach.ts";
import { type Diagnostic, diagnosticsOf, diagnosticsText } from "./diagnostics.ts";
import type { Editor } from "./editor.ts";

interface Watched {
  /** From before the turn's first edit of the file. */
  before: Diagnostic[];
  /** The new ones that the model knows of and that are still there. */
  told: Diagnostic[];
}

/** A step waits no longer for a busy editor. */
const PATIENCE_MS = 1000;
const MOST_FILES = 20;
const MOST_TOLD = 20;

/** The files that each turn has edited, the latest last. */
const edited = new WeakMap<Turn, Map<string, Watched>>();

function look(editor: Editor, path: string, { signal }: Turn): Promise<Diagnostic[] | undefined> {
  return diagnosticsOf(editor, path, { timeout: PATIENCE_MS, signal }).then(
    (all) => all.filter(({ severity }) => severity === "error" || severity === "warning"),
    () => undefined,
  );
}

/** Notes what is wrong with the files of an edit that is about to run. */
export async function watchFiles(editor: Editor, { access }: Call, turn: Turn): Promise<void> {
  const files = edited.getOrInsertComputed(turn, () => new Map());
  const paths = access.flatMap((one) => (one.kind === "write" && !whyWithheld(turn.agent, one.path) ? [one.path] : []));
  await Promise.all(
    paths.map(async (path) => {
      const known = files.get(path);
      const before = known?.before ?? (existsSync(path) ? await look(editor, path, turn) : []);
      files.delete(path);
      // With nothing to compare with, old problems would be blamed on the edit.
      if (before) files.set(path, known ?? { before, told: [] });
    }),
  );
}

/** What has appeared in the turn's files since the model was last told. With `only`, nothing unless one is that grave. */
export async function newProblems(editor: Editor, turn: Turn, only?: "error"): Promise<string | undefined> {
  const { agent } = turn;
  const found = await Promise.all(
    [...(edited.get(turn) ?? [])].slice(-MOST_FILES).map(async ([path, watched]) => {
      const now = await look(editor, path, turn);
      if (!now) return [];
      const added = without(now, watched.before);
      const untold = without(added, watched.told);
      if (only && !untold.some(({ severity }) => severity === only)) return [];
      watched.told = added;
      return untold;
    }),
  );
  const news = found.flat();
  if (news.length === 0) return undefined;
  agent.runtime.notify("info", `${editor.lock.name} found ${plural(news.length, "new problem")}. The model was told.`);
  return `Since your edits, the user's editor reports these new problems:\n${diagnosticsText(agent, news, MOST_TOLD)}`;
}

/** Each known one cancels one that says the same, wherever an edit has moved it. */
function without(all: Diagnostic[], known: Diagnostic[]): Diagnostic[] {
  const keyOf = ({ severity, source, message }: Diagnostic): string => `${severity} ${source} ${message}`;
  const left = Map.groupBy(known, keyOf);
  return all.filter((one) => !left.get(keyOf(one))?.pop());
}
