import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { namesIn, targetStatOf, textIn } from "../../platform/disk.ts";
import { relativeIfInside } from "../../platform/paths.ts";
import { CLOCK_SLACK_MS } from "../../workspace/checkpoints/version.ts";
import { readJournal, type Step } from "../checkpoints/journal.ts";
import { recorderOf } from "../checkpoints/recorder.ts";
import { packageScripts } from "../test-guard/test-files.ts";

const INSTALLS =
  /\b(?:install|setup|bootstrap|virtualenv|uv|poetry|pdm|pnpm|yarn|rustup|mise|nvm)\b|\b(?:npm|bun) (?:i|ci|add|update|remove|uninstall|rebuild|dedupe)\b|-m venv\b/;

/**
 * The programs behind these commands that the agent wrote, other than by installing them. Snapshots leave out
 * ignored folders and the PATH, so this goes by when each program last changed.
 */
export async function standIns(agent: Agent, commands: readonly string[]): Promise<string[]> {
  if (!agent.settings.guardrails.protect_tests) return [];
  const { root } = agent.runtime.config;
  await agent.use(recorderOf).caughtUp();
  const steps = readJournal(agent).flatMap((prompt) => prompt.steps);
  const isWritten = (path: string): boolean => {
    const changed = targetStatOf(path)?.ctimeMs;
    const step = changed === undefined ? undefined : steps.findLast((one) => wrote(one, path, changed));
    return step !== undefined && !INSTALLS.test(step.command?.label ?? "");
  };
  return programsOf(root, commands)
    .filter(isWritten)
    .map((path) => `the test runner ${relativeIfInside(root, path)} was changed, and not by an install`);
}

function wrote({ startedAt, files, command }: Step, path: string, changed: number): boolean {
  const { durationMs } = command ?? {};
  // A file's time comes from a coarser clock, which runs behind.
  if (durationMs !== undefined) return changed >= startedAt - CLOCK_SLACK_MS && changed <= startedAt + durationMs + 1;
  return changed >= startedAt - CLOCK_SLACK_MS && (files ?? []).some((file) => file.path === path);
}

function programsOf(root: string, commands: readonly string[]): string[] {
  const bin = join(root, "node_modules", ".bin");
  const { test = "" } = packageScripts(textIn(join(root, "package.json")));
  const words = new Set([...commands, test, "node"].join(" ").split(/\s+/));
  const started = commands.flatMap((command) => {
    const [name = ""] = command.split(" ");
    return /^\.?venv\//.test(name) ? join(root, name) : name.includes("/") ? [] : (Bun.which(name) ?? []);
  });
  return [...new Set([...started, ...namesIn(bin).flatMap((name) => (words.has(name) ? join(bin, name) : []))])];
}
