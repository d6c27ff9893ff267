import { stderrIsStdout, writeOut } from "../../platform/stdio.ts";
import { printable } from "../../platform/text.ts";
import type { Client } from "../../protocol/client.ts";
import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Launch } from "../../protocol/launch.ts";
import { problemText } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import type { Submission, TurnResult } from "../../protocol/turn.ts";
import { type Ending, resultMessage } from "./result.ts";
import { initMessage, replayMessage, StreamJson, stamped } from "./stream-json.ts";

/** What goes to stdout for one prompt. */
export interface Output {
  begin?(client: Client, prompt?: Submission): Promise<void>;
  event?(event: Event): void;
  end(result: Ending): void;
}

export function writeJson(value: unknown): void {
  writeOut(`${JSON.stringify(value)}\n`);
}

export function chooseOutput(launch: Launch, status: () => Status): Output {
  const stamp = (message: JsonObject): JsonObject => stamped(message, status().sessionId);
  const events = (emit: (message: JsonObject) => void): Omit<Output, "end"> => {
    const stream = new StreamJson(launch);
    return {
      async begin(client, prompt) {
        emit(stamp(await initMessage(client)));
        if (prompt && launch.replayUserMessages) emit(stamp(replayMessage(prompt)));
      },
      event(event) {
        for (const message of stream.translate(event)) emit(stamp(message));
      },
    };
  };

  if (launch.outputFormat === "stream-json")
    return { ...events(writeJson), end: (result) => writeJson(stamp(resultMessage(result, status(), "turn"))) };
  if (launch.outputFormat !== "json") return { end: writeText };

  const summary = (result: Ending): JsonObject => stamp(resultMessage(result, status(), "session"));
  if (!launch.verbose) return { end: (result) => writeJson(summary(result)) };
  const all: JsonObject[] = [];
  return { ...events((message) => all.push(message)), end: (result) => writeJson([...all, summary(result)]) };
}

const LIMITS: unknown[] = ["budget", "invalid-structured-output"];

function writeText({ outcome, text, problem, structured }: TurnResult): void {
  // What stdout holds under --json-schema is JSON, or nothing.
  if (problem?.code === "no-structured-output") return;
  const answer = structured === undefined ? printable(text) : JSON.stringify(structured);
  if (answer) writeOut(answer.endsWith("\n") ? answer : `${answer}\n`);
  // Scripts written for Claude Code look for these on stdout. They are on stderr as well.
  if (problem && (outcome === "step-limit" || LIMITS.includes(problem.code) || "kind" in problem) && !stderrIsStdout())
    writeOut(`${"kind" in problem ? "API Error" : "Error"}: ${printable(problemText(problem))}\n`);
}
