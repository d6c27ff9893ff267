import * as z from "zod";
import { parseJsonc } from "../../../platform/jsonc.ts";
import { nearestName } from "../../../platform/suggest.ts";
import { Failure } from "../../../protocol/problem.ts";
import { DEFAULT_BINDINGS, UNBOUND_ACTIONS } from "./defaults.ts";
import { parseStroke } from "./key.ts";
import type { Binding } from "./keymap.ts";

const FILE = z.object({
  bindings: z.array(z.object({ context: z.string(), bindings: z.record(z.string(), z.unknown()) })),
});

/** The last four reach a program as enter, tab, backspace and escape. */
const RESERVED = ["ctrl+c", "ctrl+d", "ctrl+m", "ctrl+i", "ctrl+h", "ctrl+["];

const words = (text: string): string[] => text.trim().split(/\s+/);

// Claude Code's names for what Chanto does not have. They are accepted, so that one file serves both.
const OTHER_CONTEXTS = words(`PermissionPrompt Help ThemePicker Settings Tabs Attachments Pane MessageSelector
  DiffDialog DiffPanel ModelPicker Plugin Agents`);
const OTHER_NAMESPACES = words(`scroll permission theme help tabs attachments footer messageSelector diff modelPicker
  plugin settings voice agents pane`);
const OTHER_ACTIONS = words(`chat:fastMode historySearch:cycleScope confirm:nextField confirm:previousField
  transcript:toggleShowAll`);

const CONTEXTS = [...Object.keys(DEFAULT_BINDINGS), ...OTHER_CONTEXTS];
const ACTIONS: string[] = [
  ...Object.values(DEFAULT_BINDINGS).flatMap((keys) => Object.values(keys)),
  ...UNBOUND_ACTIONS,
  ...OTHER_ACTIONS,
];

const spelled = (name: string, known: readonly string[]): string | undefined =>
  known.find((one) => one.toLowerCase() === name.trim().toLowerCase());

function unknown(what: string, name: string, known: readonly string[]): string {
  const near = nearestName(name, known);
  return `there is no ${what} "${name}"${near ? ` (did you mean "${near}"?)` : ""}`;
}

/** A binding, or what is wrong with it. */
function readBinding(context: string, written: string, value: unknown): Binding | string {
  const strokes = words(written.replace(/(?:(?<!\s)\s+)?\+\s*(?=\S)/g, "+")).map(parseStroke);
  if (strokes.includes(undefined)) return "this is not a keystroke that Chanto can read";
  const reserved = strokes.find((stroke) => stroke && RESERVED.includes(stroke));
  if (reserved) return `${reserved} is reserved`;
  const keys = strokes.join(" ");
  if (value === null) return { context, keys, action: null };
  if (typeof value !== "string") return "the action must be a name or null";
  const [namespace = "", name] = value.trim().split(":");
  const free = name && (namespace === "command" || OTHER_NAMESPACES.includes(namespace));
  const action = spelled(value, ACTIONS) ?? (free ? value.trim() : undefined);
  return action ? { context, keys, action } : unknown("action", value, ACTIONS);
}

/** Reads Claude Code's `keybindings.json`. Throws if the file as a whole makes no sense. */
export function parseKeybindings(text: string): { bindings: Binding[]; faults: string[] } {
  const bindings: Binding[] = [];
  const faults: string[] = [];
  const file = FILE.safeParse(text.trim() ? parseJsonc(text.replace(/^\uFEFF/, "")) : { bindings: [] });
  if (!file.success) throw new Failure(z.prettifyError(file.error));
  for (const block of file.data.bindings) {
    const context = spelled(block.context, CONTEXTS);
    if (!context) {
      faults.push(unknown("context", block.context, CONTEXTS));
      continue;
    }
    for (const [written, value] of Object.entries(block.bindings)) {
      const binding = readBinding(context === "PermissionPrompt" ? "Confirmation" : context, written, value);
      if (typeof binding === "string") faults.push(`"${written}" in ${context}: ${binding}`);
      else bindings.push(binding);
    }
  }
  return { bindings, faults };
}
