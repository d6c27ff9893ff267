import type { Frontend } from "../../protocol/client.ts";
import { toBlocks } from "../../protocol/content.ts";
import type { Launch } from "../../protocol/launch.ts";
import { Failure } from "../../protocol/problem.ts";
import { note } from "./notes.ts";
import { Printer } from "./printer.ts";
import { exitCodeOf } from "./result.ts";
import { readPipedInput } from "./stdin.ts";

/** Answers one prompt and exits, or with stream-json input each that a program sends. */
export const print: Frontend = async (host, launch) => {
  if (launch.inputFormat === "stream-json") return (await import("./control/drive.ts")).drive(host, launch);
  const prompt = await readPrompt(launch);
  const client = await host.open(launch);
  const printer = new Printer(client, launch, await client.snapshot());
  await client.send("start");
  // Only what is shown is searched for @paths, so a piped log cannot attach files.
  const shown = launch.prompt === prompt ? undefined : launch.prompt;
  const result = await printer.answer({ content: toBlocks(prompt), shown });
  await client.send("close");
  return exitCodeOf(result);
};

async function readPrompt({ prompt }: Launch): Promise<string> {
  // With no argument the pipe is the prompt, so it is worth waiting for.
  const piped = await readPipedInput(prompt ? (warning) => note(`Warning: ${warning}`) : undefined);
  const text = [prompt, piped].filter((part) => part?.trim()).join("\n");
  if (!text)
    throw new Failure("There is no prompt.", {
      fix: 'Give one as an argument, as in chanto -p "explain this project", or pipe it in.',
    });
  return text;
}
