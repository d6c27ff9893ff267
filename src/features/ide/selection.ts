import { basename, isAbsolute, resolve } from "node:path";
import * as z from "zod";
import type { Prompt } from "../../agent/policy.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { Turn } from "../../agent/turn.ts";
import { targetStatOf } from "../../platform/disk.ts";
import { relativeIfInside } from "../../platform/paths.ts";
import { clipMiddle, oneLine, printable } from "../../platform/text.ts";
import { attachmentText } from "../../protocol/requests/composer.ts";
import { modelPath } from "../../tools/paths.ts";
import { attachmentRoom, whyWithheld } from "../composer/attach.ts";
import type { Editor } from "./editor.ts";

/** The editor's current file, and what is selected there and not yet sent. Lines count from 1. */
export interface Selection {
  path: string;
  part?: { text: string; first: number; last: number };
}

const MOST_BYTES = 20_000;
const FILE_COLUMNS = 30;

const index = z.int().nonnegative();
const position = z.object({ line: index, character: index });
const filePath = z.string().refine(isAbsolute);
const selectionChanged = z.object({
  filePath,
  text: z.string().nullish(),
  selection: z.object({ start: position, end: position }).nullish(),
});
const atMentioned = z.object({ filePath, lineStart: index.nullish(), lineEnd: index.nullish() });

export function onNotification(
  editor: Editor,
  runtime: Runtime,
  { method, params }: { method: string; params?: unknown },
): void {
  if (method === "selection_changed") {
    editor.selection = selectionIn(params);
    showSelection(editor, runtime);
  }
  const mention = method === "at_mentioned" && atMentioned.safeParse(params).data;
  if (mention) runtime.emit({ type: "draft", text: mentionText(mention, runtime.config.cwd), inserted: true });
}

export function showSelection({ lock, selection }: Editor, runtime: Runtime): void {
  const file = selection ? oneLine(basename(selection.path), FILE_COLUMNS) : null;
  const lines = selection?.part ? selection.part.last - selection.part.first + 1 : 0;
  runtime.setStatus({ ide: { name: lock.name, file, lines } });
}

/** A selection goes with one prompt. Without one, the model learns only which file is open. */
export async function attachSelection(editor: Editor, prompt: Prompt, turn: Turn): Promise<void> {
  if (!editor.selection) return;
  const { agent } = turn;
  const { path, part } = editor.selection;
  editor.selection = { path };
  showSelection(editor, agent.runtime);
  const name = printable(modelPath(agent, path));
  const withheld = whyWithheld(agent, path);
  if (withheld) {
    if (part) agent.runtime.notify("warning", `The selection in ${name} was not attached: ${withheld}`);
  } else if (part) {
    // Redacted before it is cut, since half a secret would not be recognized.
    const text = clipMiddle(agent.redact(part.text), Math.min(MOST_BYTES, await attachmentRoom(turn)));
    const place = `${name}:${lineRange(part.first, part.last)}`;
    // Only the TUI lists a prompt's attachments, and the user did not type this one.
    if (agent.runtime.config.launch.frontend !== "tui")
      agent.runtime.notify("info", `Attached the selection ${place}.`);
    prompt.content.push({ type: "text", text: attachmentText(place, `Selected in the user's editor:\n${text}`) });
  } else {
    agent.remind(`The user has ${name} open in their editor. It may have no bearing on the task.`, "ide-file");
  }
}

/** Only a file on disk counts. Any other buffer may be a view of a file that the rules hide, under another name. */
function selectionIn(params: unknown): Selection | undefined {
  const { data } = selectionChanged.safeParse(params);
  if (!data || !targetStatOf(data.filePath)?.isFile()) return undefined;
  const path = resolve(data.filePath);
  if (!data.text || !data.selection) return { path };
  const { start, end } = data.selection;
  // The end is exclusive: at the start of a line, it leaves that line out.
  const last = Math.max(start.line + 1, end.character === 0 ? end.line : end.line + 1);
  return { path, part: { text: data.text, first: start.line + 1, last } };
}

/** As the user would type it, so that it is attached under the same rules. */
function mentionText({ filePath, lineStart, lineEnd }: z.output<typeof atMentioned>, cwd: string): string {
  const path = printable(relativeIfInside(cwd, resolve(filePath))).replaceAll("\n", " ");
  const lines = typeof lineStart === "number" ? `#L${lineRange(lineStart + 1, (lineEnd ?? lineStart) + 1)}` : "";
  return `@${/\s/.test(path) ? `"${path}"` : path}${lines} `;
}

function lineRange(first: number, last: number): string {
  return first === last ? `${first}` : `${first}-${last}`;
}
