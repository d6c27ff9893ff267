import { homedir } from "node:os";
import type { Agent } from "../../agent/agent.ts";
import { realPathOf } from "../../platform/disk.ts";
import { printable } from "../../platform/text.ts";
import { secrets } from "./secrets.ts";

/** Takes secrets, the home folder's path and terminal codes out of a text. */
export function scrubber(redact: (text: string) => string): (text: string) => string {
  const homes = [...new Set([homedir(), realPathOf(homedir()) ?? homedir()])].filter(({ length }) => length > 1);
  const home = new RegExp(`(?<![\\w.~])(?:${homes.map(RegExp.escape).join("|") || "(?!)"})(?![\\w-]|\\.\\w)`, "g");
  return (text) => redact(printable(text.toWellFormed())).replace(home, "~");
}

/** For text that the user may pass on. It redacts whatever `secrets.redact` says. */
export function outwardText(agent: Agent): (text: string) => string {
  return scrubber((text) => agent.runtime.use(secrets).redact(text, agent));
}
