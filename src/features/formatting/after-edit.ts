import { isAbsolute, join } from "node:path";
import type { ToolOutput } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import { decode } from "../../platform/encoding.ts";
import { toBlocks } from "../../protocol/content.ts";
import { toProblem } from "../../protocol/problem.ts";
import { modelPath } from "../../tools/paths.ts";
import { hasSeen, markRead } from "../../tools/seen-files.ts";
import { runCommand } from "../../tools/shell/shells.ts";
import { fileChange, hunksText } from "../../workspace/files/change.ts";
import { readWhole } from "../../workspace/files/disk.ts";
import { commandsFor, type Stage, withFile } from "./commands.ts";

const MAX_OUTPUT_BYTES = 4000;

/** Formats and lints the project files that an edit wrote, and adds the outcome to its result. */
export async function afterEdit(output: ToolOutput, turn: Turn): Promise<void> {
  for (const { path, kind } of output.display?.changes ?? []) {
    if (kind === "deleted" || isAbsolute(path)) continue;
    await runStage("format", path, output, turn);
    await runStage("lint", path, output, turn);
  }
}

async function runStage(stage: Stage, file: string, output: ToolOutput, turn: Turn): Promise<void> {
  const { agent, signal } = turn;
  const { config } = agent.runtime;
  const path = join(config.root, file);
  const commands = commandsFor(stage, file, config);
  const before = commands.length > 0 && readWhole(path);
  if (!before) return;
  const wasSeen = hasSeen(agent, path, before);
  const subject = `${stage === "lint" ? "Lint" : "Formatting"} of ${modelPath(agent, path)}`;
  const tell = (outcome: string): void => {
    output.content = [...toBlocks(output.content), { type: "text", text: `${subject} ${outcome}` }];
  };

  for (const command of commands) {
    if (signal.aborted) break;
    const fault = await faultOf(stage, withFile(command, path), turn);
    if (fault || stage === "lint") tell(fault ?? "passed.");
  }

  const after = readWhole(path);
  if (!after || after.equals(before)) return;
  tell(`changed it:\n${hunksText(fileChange(file, decode(before)?.text, decode(after)?.text))}`);
  if (wasSeen) Object.assign(output.display?.data?.seen ?? {}, markRead(agent, path));
}

/** How the command failed, if it did. */
async function faultOf(stage: Stage, command: string, { agent, signal }: Turn): Promise<string | undefined> {
  const seconds = agent.settings[stage].timeout_secs;
  try {
    const options = { signal, timeoutMs: seconds * 1000, maxBytes: MAX_OUTPUT_BYTES };
    const { exitCode, killed, output } = await runCommand(agent, command, options);
    if (killed) return signal.aborted ? "was interrupted." : `was stopped after ${seconds} s.`;
    return exitCode === 0
      ? undefined
      : `failed with exit code ${exitCode}. The edit itself is saved.\n${output.trim()}`;
  } catch (error) {
    return `could not start: ${toProblem(error).message}`;
  }
}
