import { decode } from "../../platform/encoding.ts";
import { relativeIfInside } from "../../platform/paths.ts";
import type { FileChange } from "../../protocol/view.ts";
import { fileChange } from "../files/change.ts";
import type { Contents } from "./contents.ts";
import type { FileState, PathChange } from "./version.ts";

export function kindOf({ before, after }: PathChange): FileChange["kind"] {
  return before === null ? "created" : after === null ? "deleted" : "modified";
}

/** Changes as diffs. A file whose text may not or cannot be shown is only named. */
export async function describeChanges(
  changes: PathChange[],
  contents: Contents,
  root: string,
  hides: (path: string) => boolean,
): Promise<FileChange[]> {
  await contents.load(changes.flatMap(({ before, after }) => [before, after]));
  const textOf = (state: FileState): string | undefined => {
    const bytes = state && state !== "unknown" ? contents.get(state.hash) : undefined;
    return state === null ? "" : bytes && decode(bytes)?.text;
  };
  return changes.map((change) => {
    const [before, after] = hides(change.path) ? [] : [textOf(change.before), textOf(change.after)];
    const shown = before !== undefined && after !== undefined;
    return {
      ...fileChange(relativeIfInside(root, change.path), shown ? before : "", shown ? after : ""),
      kind: kindOf(change),
    };
  });
}
