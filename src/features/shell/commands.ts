import { textOf, toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { MAX_OUTPUT_BYTES, runInForeground } from "../../tools/shell/foreground.ts";
import { backgroundJobs } from "../../tools/shell/jobs.ts";
import type { Output } from "../../workspace/shell/output.ts";

/** Characters that are shown as they come. At three bytes each, they fit in the start that a long result keeps. */
const LIVE_LENGTH = MAX_OUTPUT_BYTES / 6;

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
    let shown = "";
    function progress(tail: string, output?: Output): void {
      const lines = output?.firstLines(LIVE_LENGTH).trimEnd() ?? "";
      const fresh = lines.slice(shown.length).replace(/^\n/, "");
      if (fresh) show(fresh);
      shown = lines;
      // An unfinished line, or the latest of a flood, goes where the spinner is.
      agent.emit({ type: "activity", text: lines.endsWith(tail) ? null : (tail.split("\n").at(-1) ?? null) });
    }

    const watcher = { agent, signal: turn.signal, maxBytes: MAX_OUTPUT_BYTES, progress };
    const { content } = await runInForeground({ command: args, unsandboxed: true, own: true }, watcher);
    const output = textOf(toBlocks(content));
    agent.record(agent.note(`The user ran a command.\n$ ${args}\n${output}`));
    const rest = output.startsWith(shown) ? output.slice(shown.length).replace(/^\n/, "") : output;
    if (rest) show(rest);
    await agent.announce("UserShellCommand", { command: args });
  },
};
