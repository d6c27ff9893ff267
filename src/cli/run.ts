import { LocalHost } from "../app/host.ts";
import { writeErr, writeOut } from "../platform/stdio.ts";
import { printable } from "../platform/text.ts";
import { problemText, toProblem, UsageFailure } from "../protocol/problem.ts";
import { chooseFrontend } from "./frontend.ts";
import { parse } from "./parse.ts";
import { untilSignal } from "./signals.ts";

const EXIT_ERROR = 1;
const EXIT_USAGE = 2;

/** Resolves to the exit code. */
export async function run(words: string[]): Promise<number> {
  const host = new LocalHost();
  let debug = false;
  try {
    const plan = await parse(words);
    debug = plan.launch.debug ?? false;
    if (plan.report) {
      writeOut(await plan.report(plan.launch));
      return 0;
    }
    const { frontend, launch } = await chooseFrontend(plan, host);
    return await untilSignal(
      () => frontend(host, launch),
      () => host.close(),
      launch.frontend,
    );
  } catch (error) {
    const problem = toProblem(error);
    writeErr(`${printable(`Error: ${problemText(problem)}${debug && problem.detail ? `\n${problem.detail}` : ""}`)}\n`);
    return error instanceof UsageFailure ? EXIT_USAGE : EXIT_ERROR;
  } finally {
    await host.close();
    for (const note of host.partingNotes) writeErr(`${printable(note)}\n`);
  }
}
