import type { Dictation } from "../protocol/requests/voice.ts";

/** Typed during a dictation, it finishes it and is no part of the draft. */
export const FINISHING_COMMAND = /^\/voice\s*$/i;

const METER_CELLS = 8;

function meter(seconds: number, level: number): string {
  const lit = Math.round(level * METER_CELLS);
  const clock = `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
  return ` ${clock} ${"▮".repeat(lit)}${"▯".repeat(METER_CELLS - lit)}`;
}

/** What a dictation is doing, and where its sound goes if that is not this machine. */
export function dictationLabel(dictation: Exclude<Dictation, { phase: "ended" }>, animated: boolean): string {
  const { sendsTo } = dictation;
  if (dictation.phase === "listening")
    return `● Listening${animated ? meter(dictation.seconds, dictation.level) : ""}${sendsTo ? ` for ${sendsTo}` : ""}`;
  return dictation.phase === "starting" ? "Opening the microphone…" : `Transcribing${sendsTo ? ` at ${sendsTo}` : ""}…`;
}

/** Dictated text, with the spaces that it needs between what stands before and after the cursor. */
export function spaced(text: string, before: string, after: string): string {
  return `${/[^\s([]/.test(before.at(-1) ?? "") ? " " : ""}${text}${/^[^\s.,;:!?)\]]/.test(after) ? " " : ""}`;
}
