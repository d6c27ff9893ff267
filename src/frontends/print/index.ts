import type { Client, Frontend } from "../../protocol/client.ts";
import { toBlocks } from "../../protocol/content.ts";
import type { Launch } from "../../protocol/launch.ts";
import { Failure, problemText } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import { note, noteEvent } from "./notes.ts";
import { chooseOutput } from "./output.ts";
import { succeeded } from "./result.ts";
import { readPipedInput } from "./stdin.ts";

/** Answers one prompt and exits. */
export const print: Frontend = async (host, launch) => {
  const prompt = await readPrompt(launch);
  const client = await host.open(launch);
  let { seq, status } = await client.snapshot();
  const output = chooseOutput(launch, () => status);
  const showSteps = Boolean(launch.verbose) && (launch.outputFormat ?? "text") === "text";
  const views: View[] = [];
  const reported = new Set<string>();
  let closing = false;
  client.subscribe(seq, (event) => {
    closing ||= event.type === "closing";
    if (event.type === "status") status = { ...status, ...event.change };
    if (event.type === "view") views.push(event.view);
    if (event.type === "notice") reported.add(event.message);
    noteEvent(event, showSteps);
    output.event?.(event);
  });
  const interrupted = closeOnInterrupt(client);

  await client.send("start");
  await output.begin?.(client);
  // Only what is shown is searched for @paths, so a piped log cannot attach files.
  const shown = launch.prompt === prompt ? undefined : launch.prompt;
  const result = await client.send("submit", { content: toBlocks(prompt), shown });

  const { problem, outcome } = result;
  if (problem && !reported.has(problem.message)) note(`${succeeded(result) ? "" : "Error: "}${problemText(problem)}`);
  if (problem?.detail && (launch.verbose || launch.debug)) note(problem.detail);
  // Stopped from outside, as by SIGTERM: there is no result.
  if (!(closing && outcome === "interrupted") || interrupted.aborted)
    output.end(result.steps === 0 && views.length > 0 ? { ...result, text: await viewsText(views) } : result);
  await client.send("close");
  return succeeded(result) ? 0 : 1;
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

/** The first ctrl+c ends the turn and saves it; the second exits at once. */
function closeOnInterrupt(client: Client): AbortSignal {
  const interrupted = new AbortController();
  process.on("SIGINT", () => {
    if (interrupted.signal.aborted) process.exit(1);
    interrupted.abort();
    void client.send("close");
  });
  return interrupted.signal;
}

async function viewsText(views: View[]): Promise<string> {
  const { bareText } = await import("../../view/bare.ts");
  return bareText({ kind: "group", views });
}
