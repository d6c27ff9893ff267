import { UsageFailure } from "../../protocol/problem.ts";
import type { Flag } from "../flag.ts";
import { subcommands } from "../subcommands.ts";
import { bash } from "./bash.ts";
import { fish } from "./fish.ts";
import { powershell } from "./powershell.ts";
import type { Script } from "./script.ts";
import { zsh } from "./zsh.ts";

const SCRIPTS: Record<string, Script> = { bash, zsh, fish, powershell };

/** Each shell's file in `completions/`, named as that shell looks for it. */
export const COMPLETION_FILES = { bash: "chanto.bash", zsh: "_chanto", fish: "chanto.fish", powershell: "chanto.ps1" };

export async function completionScript(shell: string, flags: readonly Flag[]): Promise<string> {
  const script = SCRIPTS[shell];
  if (!script) throw new UsageFailure(`There is no completion script for ${shell}.`);
  const commands = (await subcommands()).map(({ name, summary, subcommand }) => ({
    name,
    summary,
    words: subcommand?.words ?? [],
  }));
  return script(flags, [{ name: "exec", summary: "Answer one prompt and exit", words: [] }, ...commands]);
}
