import { type CallBlock, textOf } from "../protocol/content.ts";
import type { EntryBody, ResultMessage } from "../protocol/entry.ts";
import type { PortableEntry } from "../protocol/portable.ts";
import type { FileChange, View } from "../protocol/view.ts";

/** From a log or from a share. */
export type AnyEntry = EntryBody | PortableEntry;

/** All that a finished transcript says of one call. */
export interface CallReport {
  name: string;
  label: string;
  result?: ResultMessage;
  files: FileChange[];
  /** What was asked and what came back, less what the label and the files already say. */
  input?: View;
  output?: View;
}

/** Returns the way to look up what became of each call in these entries. */
export function callReports(entries: readonly AnyEntry[]): (call: CallBlock) => CallReport {
  const results = new Map<string, ResultMessage>();
  const changes = new Map<string, FileChange[]>();
  for (const entry of entries) {
    if (entry.kind === "result") results.set(entry.callId, entry);
    else if (entry.kind === "changes") changes.set(entry.callId, entry.files);
  }
  return (call) => callReport(call, results.get(call.id), changes.get(call.id));
}

/** `changed` are the files that a command changed. */
export function callReport(
  { name, input = {}, label = "" }: { name: string; input?: CallBlock["input"]; label?: string },
  result?: ResultMessage,
  changed?: FileChange[],
): CallReport {
  const view = result?.display?.view;
  const files = changed ?? (result ? changesOf(result) : []);
  const report = { name, label: result?.label ?? label, result, files };
  if (result?.category === "edit" && result.status === "ok" && files.some(({ hunks }) => hunks.length > 0))
    return report;
  const text = textOf(result?.content ?? []).trimEnd();
  const output: View | undefined = view && view.kind !== "diff" ? view : text ? { kind: "code", text } : undefined;
  return { ...report, input: inputView(input), output };
}

export function changesOf({ display }: ResultMessage): FileChange[] {
  return display?.changes ?? (display?.view?.kind === "diff" ? display.view.files : []);
}

function inputView(input: CallBlock["input"]): View | undefined {
  if (typeof input.command === "string") return { kind: "code", language: "sh", text: `$ ${input.command}` };
  const fields = Object.entries(input).map(([key, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
    return `${key}:${text.includes("\n") ? "\n" : " "}${text}`;
  });
  return fields.length > 0 ? { kind: "code", text: fields.join("\n") } : undefined;
}

export const STATUS_WORDS = { ok: "", failed: "Failed", denied: "Denied", interrupted: "Interrupted" };

export function outcomeWords({ result }: CallReport): string {
  if (!result) return "No result";
  const ran = result.status === "ok" || result.status === "failed";
  return (ran && result.display?.summary) || STATUS_WORDS[result.status];
}
