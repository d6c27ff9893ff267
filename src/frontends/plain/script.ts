import { inputLines } from "../../platform/input-lines.ts";
import { writeErr, writeOut } from "../../platform/stdio.ts";
import { printable } from "../../platform/text.ts";
import type { Client } from "../../protocol/client.ts";
import { toBlocks } from "../../protocol/content.ts";
import { Failure, problemText } from "../../protocol/problem.ts";
import { succeeded } from "../../protocol/turn.ts";
import { follow } from "./follow.ts";
import { Printer } from "./printer.ts";
import { Style } from "./style.ts";

/** Runs each line of stdin as a prompt or command, in order. Resolves to 1 if any failed or was interrupted. */
export async function runScript(client: Client, firstPrompt?: string): Promise<number> {
  const style = new Style(await client.send("terminalSettings"));
  let printer: Printer | undefined;
  let ended = false;
  let code = 0;
  const { closed } = await follow(client, false, {
    load(snapshot) {
      printer = new Printer(snapshot, style, (text, isNotice) =>
        isNotice ? writeErr(text.trimStart()) : writeOut(text),
      );
    },
    apply(event) {
      printer?.apply(event);
      ended ||= event.type === "closing";
    },
  });
  process.once("SIGINT", () => {
    code = 1;
    void client.send("close");
  });

  async function runLines(): Promise<void> {
    for await (const line of withFirst(firstPrompt, inputLines())) {
      if (ended) return;
      // The lines after it may depend on it.
      if (line instanceof Failure) {
        writeErr(`${problemText(line.problem)}\n`);
        code = 1;
        return;
      }
      const text = line.trim();
      if (!text) continue;
      writeOut(`> ${printable(text)}\n`);
      if (!succeeded(await client.send("submit", { content: toBlocks(text) }))) code = 1;
    }
  }

  await client.send("start");
  await Promise.race([runLines(), closed]);
  await client.send("close");
  return code;
}

async function* withFirst<Line>(first: string | undefined, rest: AsyncIterable<Line>): AsyncIterable<string | Line> {
  if (first) yield first;
  yield* rest;
}
