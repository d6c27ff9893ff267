import { withTilde } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { setTrust } from "./ask.ts";

export const trustCommand: Command = {
  name: "trust",
  args: "[on|off]",
  summary: "Trust this project's settings from now on, or stop",
  subcommand: { words: ["on", "off"] },
  async run({ session, args, show }) {
    if (!["", "on", "off"].includes(args)) throw new Failure(`trust takes on or off, not "${args}".`);
    const { root, withheld } = session.runtime.config;
    await setTrust(session, args !== "off");
    if (args === "off") return show(`${withTilde(root)} is not trusted: only its deny and ask rules apply.`);
    show(`${withTilde(root)} is trusted.${withheld.length > 0 ? ` Now in use: ${withheld.join("; ")}.` : ""}`);
  },
};
