import { oneLine, plural } from "../platform/text.ts";
import { clock, percent, phrase, progressBar, spinner, tokenCount } from "./format.ts";
import type { Line, Span } from "./line.ts";
import type { Draft, Progress } from "./transcript/progress.ts";
import { fitItems } from "./wrap.ts";

export interface WorkingOptions {
  width: number;
  now: number;
  animations?: boolean;
  /** What the key does, where it does not stop the turn. */
  escape?: string;
}

const LABEL_COLUMNS = 32;
const SILENT_MS = 20_000;
/** A loaded model starts on the prompt sooner than this. */
const LOADING_MS = 2000;

/** What the turn is waiting for. Nothing when idle. */
export function workingLine(
  progress: Progress,
  { width, now, animations, escape: onEscape = "esc stops" }: WorkingOptions,
): Line | undefined {
  const { startedAt, askedAt, activity, phase, speed, quiet, calls, tokens } = progress;
  if (startedAt === undefined && !activity) return undefined;
  const waiting = askedAt !== undefined;
  const mark: Span = waiting ? { text: "? ", fg: "warning" } : { text: `${spinner(now, animations)} `, fg: "accent" };
  const streaming = !waiting && !activity && (phase === "answering" || phase === "thinking" || phase === "drafting");
  const silent = !waiting && !activity && (streaming || phase === "waiting") && now - progress.heardAt >= SILENT_MS;
  const fraction = activity?.fraction;
  const spans = fitItems(
    [
      { spans: [phrase(waitText(progress, now), waiting ? { fg: "warning" } : {})], keep: 9 },
      fraction !== undefined && { spans: progressBar(fraction), keep: 3 },
      fraction !== undefined && { spans: [{ text: percent(fraction, 1), fg: "dim" }], keep: 6 },
      silent && { spans: [{ text: `no reply for ${clock(now - progress.heardAt)}`, fg: "warning" }], keep: 7 },
      startedAt !== undefined && { spans: [{ text: clock((askedAt ?? now) - startedAt), fg: "dim" }], keep: 5 },
      quiet && calls > 0 && { spans: [{ text: plural(calls, "call"), fg: "dim" }], keep: 5 },
      quiet && tokens > 0 && { spans: [{ text: `${tokenCount(tokens)} tokens`, fg: "dim" }], keep: 4 },
      streaming &&
        !silent &&
        speed !== undefined && { spans: [{ text: `${Math.round(speed)} tok/s`, fg: "dim" }], keep: 1 },
      startedAt !== undefined && !waiting && { spans: [{ text: onEscape, fg: "faint" }], keep: 4 },
    ],
    width - 2,
  );
  return { spans: [mark, ...spans], gutter: 2 };
}

/** The wait in a few words. */
function waitText(progress: Progress, now: number): string {
  const { askedAt, activity, phase, prefill, draft, cold, heardAt } = progress;
  if (askedAt !== undefined) return "Waiting for you";
  if (activity) return activity.text;
  switch (phase) {
    case "starting":
      return "Starting";
    case "waiting":
      if (prefill) return `Reading the prompt ${percent(prefill.done, prefill.total)}`;
      return cold && now - heardAt >= LOADING_MS ? "Loading the model and reading the prompt" : "Waiting for the model";
    case "thinking":
      return "Thinking";
    case "answering":
      return "Answering";
    case "drafting":
      return draft ? draftText(draft) : "Answering";
    case "running": {
      const [call] = progress.quiet ? progress.running.values() : [];
      return call ? `${call.name} ${oneLine(call.label, LABEL_COLUMNS)}` : "Running";
    }
    case "retrying":
      return "Waiting to try again";
  }
}

function draftText({ name, head, lines }: Draft): string {
  const file = /"file_path"\s*:\s*"(?:[^"]*[/\\])?([^"]+)"/.exec(head)?.[1];
  const size = lines > 1 ? ` (${plural(lines, "line")})` : "";
  return file && name !== "Read" ? `Writing ${file}${size}` : `Preparing ${name || "a call"}${size}`;
}
