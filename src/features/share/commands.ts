import { UsageFailure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";

export const commands: Command[] = [
  {
    name: "share",
    args: "[id] [--no-tool-output] [--gist]",
    summary: "Write a session as one redacted web page",
    subcommand: { words: ["--no-tool-output", "--gist"] },
    async run(context) {
      const flags = context.words.filter((word) => word.startsWith("-"));
      const unknown = flags.find((flag) => !this.subcommand?.words?.includes(flag));
      if (unknown) throw new UsageFailure(`share does not take ${unknown}.`, { fix: `Use: share ${this.args}` });
      await (await import("./write.ts")).share(context, {
        wanted: context.words.filter((word) => !flags.includes(word)).join(" "),
        toolOutput: !flags.includes("--no-tool-output"),
        gist: flags.includes("--gist"),
      });
    },
  },
  {
    name: "export",
    args: "[file]",
    summary: "Write this conversation as redacted Markdown",
    run: async (context) => (await import("./write.ts")).exportTo(context, context.words.join(" ")),
  },
];
