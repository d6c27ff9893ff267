import { parseJsonTable } from "../../config/read.ts";
import type { Launch } from "../../protocol/launch.ts";
import type { Flag } from "../flag.ts";
import { field, on, switchSetting, useFrontend } from "./effects.ts";

export const output: Flag[] = [
  {
    names: ["print", "p"],
    summary: "Answer one prompt and exit; implied when stdout is not a terminal",
    apply: useFrontend("print"),
  },
  {
    names: ["output-format"],
    value: "format",
    choices: ["text", "json", "stream-json"],
    summary: "What print mode writes",
    apply: field("outputFormat", (format) => format as Launch["outputFormat"]),
  },
  {
    names: ["input-format"],
    value: "format",
    choices: ["text", "stream-json"],
    summary: "What print mode reads",
    apply: field("inputFormat", (format) => format as Launch["inputFormat"]),
  },
  {
    names: ["json-schema"],
    value: "json",
    summary: "Have print mode answer with JSON that fits this schema",
    apply: field("jsonSchema", parseJsonTable),
  },
  {
    names: ["json"],
    summary: "Short for --output-format stream-json",
    apply: field("outputFormat", () => "stream-json"),
  },
  {
    names: ["include-partial-messages"],
    summary: "Add each streamed piece of a reply to stream-json",
    apply: field("includePartialMessages", on),
  },
  {
    names: ["include-hook-events"],
    summary: "Add each hook's start and end to stream-json",
    apply: field("includeHookEvents", on),
  },
  {
    names: ["replay-user-messages"],
    summary: "Echo each stream-json message as its turn starts",
    apply: field("replayUserMessages", on),
  },
  {
    names: ["verbose"],
    summary: "Show each step on stderr; with json, print every event",
    apply: field("verbose", on),
  },
  {
    names: ["plain"],
    summary: "Use the line-based interface; piped input runs line by line",
    apply: useFrontend("plain"),
  },
  {
    names: ["inline"],
    summary: "Draw in the terminal's normal screen and keep its scrollback",
    apply: switchSetting("tui", "inline"),
  },
  { names: ["ax-screen-reader"], summary: "Run for a screen reader", apply: switchSetting("screen_reader", true) },
  { names: ["no-animations"], summary: "Keep spinners still", apply: switchSetting("animations", false) },
];
