import { writeErr } from "../../platform/stdio.ts";
import { printable } from "../../platform/text.ts";
import { callsOf, textOf } from "../../protocol/content.ts";
import type { Entry } from "../../protocol/entry.ts";
import type { Event } from "../../protocol/event.ts";
import { problemText } from "../../protocol/problem.ts";

const LEVELS = { info: "", warning: "Warning: ", error: "Error: " };

export function note(text: string): void {
  writeErr(`${printable(text)}\n`);
}

/** What the person running a script should know goes to stderr, whatever the output format. */
export function noteEvent(event: Event, showSteps: boolean): void {
  if (event.type === "notice") note(LEVELS[event.level] + problemText(event));
  if (event.type === "retry") note(`${event.failure.message} Trying again in ${Math.ceil(event.waitMs / 1000)} s.`);
  if (event.type === "call-start" && showSteps) note(`${event.name}(${event.label})`);
  if (event.type === "entry") noteEntry(event.entry, showSteps);
}

function noteEntry(entry: Entry, showSteps: boolean): void {
  if (entry.kind === "result" && entry.status === "denied")
    note(`Denied ${entry.name}(${entry.label}): ${textOf(entry.content)}`);
  else if (entry.kind === "result" && showSteps) note(`  ${entry.name}: ${entry.display?.summary ?? entry.status}`);
  // The last reply goes to stdout instead.
  else if (entry.kind === "assistant" && showSteps && callsOf(entry.content).length > 0 && textOf(entry.content))
    note(textOf(entry.content));
}
