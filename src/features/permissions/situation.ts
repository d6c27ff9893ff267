import { join } from "node:path";
import type { Turn } from "../../agent/turn.ts";
import { commandTemp } from "../../config/environment.ts";
import { namesPrograms, repositoryOf } from "../../permissions/git-programs.ts";
import { realPath } from "../../permissions/paths.ts";
import type { Reach, Situation } from "../../permissions/situation.ts";
import { projectGit } from "../../platform/git.ts";
import { ripgrep } from "../../platform/ripgrep.ts";
import { willSandbox } from "../sandbox/state.ts";
import { grants } from "./grants.ts";

const MAX_FILES = 300_000;

export function situationOf(turn: Turn): Situation {
  const { runtime } = turn.agent;
  const { launch, root, trusted } = runtime.config;
  return {
    ...grants(runtime).grounds(turn),
    restricted: launch.restricted ?? false,
    temp: commandTemp(runtime.config),
    listFiles: (folder, reach) => listFiles(folder, reach, turn.signal),
    async distrustsGit(folder, { unsandboxed }) {
      const repository = repositoryOf(realPath(folder, root));
      if (repository === undefined || (trusted && repository === root)) return false;
      return (unsandboxed || !(await willSandbox(runtime))) && namesPrograms(repository);
    },
  };
}

/** The files that a program would go through in a folder. Undefined if there are too many, or listing them fails. */
export async function listFiles(folder: string, reach: Reach, signal?: AbortSignal): Promise<string[] | undefined> {
  const files: string[] = [];
  try {
    if (reach.tracked) return await trackedFiles(folder, reach, signal);
    const options = [reach.ignored && "--no-ignore", reach.hidden && "--hidden", reach.links && "--follow"];
    await ripgrep(
      ["--files", "--null", ...options.filter((option) => typeof option === "string"), ...(reach.narrowing ?? [])],
      {
        cwd: folder,
        separator: "\0",
        signal,
        onRecord: (name) => files.push(`${folder}/${name}`) <= MAX_FILES,
      },
    );
  } catch {
    signal?.throwIfAborted();
    return undefined;
  }
  return files.length > MAX_FILES ? undefined : files;
}

async function trackedFiles(folder: string, { above, changes }: Reach, signal?: AbortSignal): Promise<string[]> {
  const repository = repositoryOf(folder);
  if (repository === undefined) return [];
  const list = async (args: string[]): Promise<string[]> =>
    (await projectGit(folder, args, { signal })).split("\0").flatMap((name) => (name ? [join(repository, name)] : []));
  const all = (): Promise<string[]> => list(["ls-files", "-z", "--full-name", above || changes ? ":/" : "."]);
  return changes ? list(changes).catch(all) : all();
}
