import type { Agent } from "../../agent/agent.ts";
import { currentBranch } from "../../platform/git.ts";
import { textOf } from "../../protocol/content.ts";
import { withoutAttachments } from "../../protocol/entry.ts";
import type { Feature } from "../../session/feature.ts";
import { attachNamedFiles, sketchOf } from "./primer.ts";

const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = {
  linux: "Linux",
  darwin: "macOS",
  win32: "Windows. Commands run in Git Bash: write paths with forward slashes, and /dev/null for NUL",
};

function wantsPrimer({ settings, runtime, log }: Agent): boolean {
  return settings.primer && !runtime.config.launch.bare && log.info.firstPrompt === null;
}

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Tells the model where it is. These facts stay out of the system prompt, which is then the same everywhere. */
export const environmentFeature: Feature = {
  brief(agent) {
    const { cwd, root } = agent.runtime.config;
    const branch = currentBranch(root);
    const repository = branch
      ? `Git: on ${branch}${root === cwd ? "" : `, in the repository ${root}`}`
      : "Git: not a repository";
    const system = SYSTEMS[process.platform] ?? process.platform;
    agent.remind([`Folder: ${cwd}`, repository, `System: ${system}`, `Date: ${today()}`].join("\n"), "environment");
    if (wantsPrimer(agent)) agent.remind(sketchOf(cwd), "files");
  },
  async beforePrompt(prompt, { agent, signal }) {
    if (wantsPrimer(agent)) await attachNamedFiles(agent, textOf(withoutAttachments(prompt.content)), signal);
  },
};
