import { stderrIsStdout, writeOut } from "../../platform/stdio.ts";
import { printable } from "../../platform/text.ts";
import type { Client } from "../../protocol/client.ts";
import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Launch } from "../../protocol/launch.ts";
import { problemText } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import { resultMessage } from "./result.ts";
import { initMessage, StreamJson, stamped } from "./stream-json.ts";

/** What goes to stdout for one prompt. */
export interface Output {
  begin?(client: Client): Promise<void>;
  event?(event: Event): void;
  end(result: TurnResult): void;
}

export function chooseOutput(launch: Launch, status: () => Status): Output {
  const stamp = (message: JsonObject): JsonObject => stamped(message, status().sessionId);
  const writeJson = (value: unknown): void => writeOut(`${JSON.stringify(value)}\n`);
  const events = (emit: (message: JsonObject) => void): Omit<Output, "end"> => {
    const stream = new StreamJson(launch.includePartialMessages ?? false);
    return {
      begin: async (client) => emit(stamp(await initMessage(client))),
      event(event) {
        for (const message of stream.translate(event)) emit(stamp(message));
      },
    };
  };

  if (launch.outputFormat === "stream-json")
    return { ...events(writeJson), end: (result) => writeJson(stamp(resultMessage(result, status(), "turn"))) };
  if (launch.outputFormat !== "json") return { end: writeText };

  const summary = (result: TurnResult): JsonObject => stamp(resultMessage(result, status(), "session"));
  if (!launch.verbose) return { end: (result) => writeJson(summary(result)) };
  const all: JsonObject[] = [];
  return { ...events((message) => all.push(message)), end: (result) => writeJson([...all, summary(result)]) };
}

function writeText({ outcome, text, problem, structured }: TurnResult): void {
  const answer = structured === undefined ? printable(text) : JSON.stringify(structured);
  if (answer) writeOut(answer.endsWith("\n") ? answer : `${answer}\n`);
  // Scripts written for Claude Code look for these two on stdout. They are on stderr as well.
  if (problem && (outcome === "step-limit" || "kind" in problem) && !stderrIsStdout())
    writeOut(`${outcome === "failed" ? "API Error" : "Error"}: ${printable(problemText(problem))}\n`);
}
