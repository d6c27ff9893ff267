import { printable } from "../platform/text.ts";
import type { View } from "../protocol/view.ts";
import { toText } from "./line.ts";
import { renderView } from "./views.ts";

/** Wide enough that a table's rows stay whole for `grep`. */
const UNWRAPPED_COLUMNS = 1000;

/** A view for a pipe or a file: text stays as it was written, with no wrapping and no styles. */
export function bareText(view: View): string {
  if (view.kind === "group") return view.views.map(bareText).join("\n\n");
  if ("text" in view) return printable(view.text).trimEnd();
  return toText(renderView(view, { width: UNWRAPPED_COLUMNS, color: false }));
}
