import type { Config } from "../../config/config.ts";
import { Failure, type Problem, problemText } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Command } from "../../session/command.ts";

async function statusView(config: Config): Promise<View> {
  const status = (await import("./status.ts")).voiceStatus(config);
  const { silence_secs, max_secs, language = "auto", device } = config.settings.voice;
  const rows = [
    ["Transcriber", status.engine ?? "none"],
    ["Sound", status.sendsTo ? `goes to ${status.sendsTo}` : "stays on this machine"],
    ["Recorder", status.recorder ? `${status.recorder}, from ${device || "the default microphone"}` : "none"],
    ["Language", language],
    ["Ends", `${silence_secs > 0 ? `after a pause of ${silence_secs} s, or ` : ""}at ${max_secs} s`],
  ];
  const warning = (problem?: Problem): View[] =>
    problem ? [{ kind: "text", text: problemText(problem), tone: "warning" }] : [];
  return {
    kind: "group",
    views: [{ kind: "table", rows }, ...warning(status.problem), ...warning(status.recorderProblem)],
  };
}

export const voiceCommand: Command = {
  name: "voice",
  args: "[status|retry]",
  summary: "Dictate into the prompt",
  duringTurn: true,
  async run({ session: { runtime }, args, show }) {
    const word = args.toLowerCase();
    if (word === "status") return show(await statusView(runtime.config));
    if (word && word !== "retry")
      throw new Failure(`"${args}" is not a choice.`, { fix: "Use /voice, /voice status or /voice retry." });
    // Whoever sends this from a page or an editor may be far from this machine's microphone.
    const { frontend, run } = runtime.config.launch;
    if ((frontend !== "tui" && frontend !== "plain") || !runtime.attends("confirm")) {
      throw new Failure("/voice needs somebody at Chanto's own terminal.", {
        fix: run ? "While attached to a run, press ctrl+space." : "Run chanto in a terminal, and use it there.",
      });
    }
    const own = runtime.use((await import("./dictation.ts")).microphone);
    if (word) own.retry();
    else own.toggle();
  },
};
