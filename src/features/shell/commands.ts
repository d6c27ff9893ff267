import { textOf, toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { MAX_OUTPUT_BYTES, runInForeground } from "../../tools/shell/foreground.ts";
import { backgroundJobs } from "../../tools/shell/jobs.ts";

export const bashesCommand: Command = {
  name: "bashes",
  summary: "List the background commands",
  duringTurn: true,
  run({ agent, show }) {
    const jobs = [...agent.runtime.use(backgroundJobs).all.values()];
    if (jobs.length === 0) return show("No background commands.");
    const rows = jobs.map(({ id, outcome, command }) => [id, outcome, agent.redact(command)]);
    show({ kind: "table", columns: ["Id", "State", "Command"], rows });
  },
};

export const shellCommand: Command = {
  name: "shell",
  sigil: "!",
  args: "<command>",
  summary: "Run a command yourself and let the model see its output; also !command",
  async run({ agent, turn, args, show }) {
    if (!args) throw new Failure("There is no command to run.", { fix: "Type one after the !, as in !git status." });
    const command = agent.redact(args);
    const activity = (text: string | null): void => agent.emit({ type: "activity", text });
    const watcher = { agent, signal: turn.signal, maxBytes: MAX_OUTPUT_BYTES, progress: activity };
    const { content, isError } = await runInForeground(
      { command: args, unsandboxed: true, own: true },
      watcher,
    ).finally(() => activity(null));
    const output = textOf(toBlocks(content));
    agent.record(agent.note(`The user ran a command.\n$ ${command}\n${output}`));
    show({ kind: "text", text: output, tone: isError ? "error" : "plain" });
  },
};
