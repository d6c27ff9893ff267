import { layersBehind } from "../../config/origins.ts";
import { git, gitFolder, projectGit } from "../../platform/git.ts";
import { ripgrep } from "../../platform/ripgrep.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { findShell } from "../../workspace/shell/program.ts";
import { describeSandbox, probe, requiresSandbox, wantsSandbox } from "../sandbox/state.ts";
import { voiceStatus } from "../voice/status.ts";
import { error, type Finding, ok, WAIT_MS, warning } from "./finding.ts";

/** The first to read GIT_CONFIG_COUNT, which keeps a repository's own programs from running. */
const OLDEST_GIT = "2.31";

export async function checkSandbox({ session: { runtime } }: CommandContext): Promise<Finding[]> {
  if (!wantsSandbox(runtime)) {
    const fix = "Set sandbox.enabled = true, or type /sandbox on.";
    return [warning({ message: "It is off, so an approved command can change anything that you can.", fix })];
  }
  const { problem } = await probe(runtime);
  if (!problem) return [ok(await describeSandbox(runtime))];
  return requiresSandbox(runtime)
    ? [error({ ...problem, message: `${problem.message} Your settings need it, so commands are refused.` })]
    : [warning({ ...problem, message: `${problem.message} Commands run without it.` })];
}

/** Most people never dictate, so what it lacks is a warning only once they have begun to set it up. */
export function checkVoice({ session }: CommandContext): Finding[] {
  const { config } = session.runtime;
  const { backend, engine, recorder, problem, recorderProblem } = voiceStatus(config);
  const problems = [problem ?? [], recorderProblem ?? []].flat();
  if (problems.length === 0) return [ok(`${engine}, recorded with ${recorder}`)];
  if (backend !== "off" && layersBehind(config.layers, ["voice"]).length > 0) return problems.map(warning);
  return [{ status: "skipped", message: backend === "off" ? "off" : "not set up; /voice status says how" }];
}

export function checkShell(): Finding[] {
  return [ok(findShell().path)];
}

export async function checkSearch({ session }: CommandContext): Promise<Finding[]> {
  const lines: string[] = [];
  const onRecord = (line: string): boolean => lines.push(line) > 0;
  const signal = AbortSignal.timeout(WAIT_MS);
  await ripgrep(["--version"], { cwd: session.runtime.config.cwd, separator: "\n", signal, onRecord }).catch(
    (cause) => {
      throw new Failure(`The built-in ripgrep does not run: ${toProblem(cause).message}`, {
        fix: "Set TMPDIR to a folder that you can write to and run programs from.",
      });
    },
  );
  return [ok(lines[0]?.replace(/ \(.*/, "") ?? "ripgrep")];
}

export async function checkGit({ session }: CommandContext): Promise<Finding[]> {
  const { root } = session.runtime.config;
  const signal = AbortSignal.timeout(WAIT_MS);
  const fix = `Install git ${OLDEST_GIT} or later.`;
  const said = await git(root, ["--version"], { signal }).catch((cause) => {
    throw new Failure(`${toProblem(cause).message}, so there are no checkpoints, worktrees or diffs.`, { fix });
  });
  const version = /\d+\.\d+(\.\d+)?/.exec(said.toString())?.[0] ?? "0";
  if (Bun.semver.satisfies(version, `<${OLDEST_GIT}`)) return [error({ message: `git ${version} is too old.`, fix })];
  if (!gitFolder(root)) return [ok(`git ${version}; this folder is not in a repository`)];
  try {
    await projectGit(root, ["rev-parse", "--git-dir"], { signal });
    return [ok(`git ${version}; repository at ${root}`)];
  } catch (cause) {
    const { message, detail = message } = toProblem(cause);
    return [
      warning({ message: `git cannot use this repository: ${oneLine(detail, 300)}`, fix: "Run git status here." }),
    ];
  }
}
