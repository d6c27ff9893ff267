import { join } from "node:path";
import { loadConfig } from "../../config/load.ts";
import { chantoHome, withTilde } from "../../platform/paths.ts";
import { VERSION } from "../../platform/version.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { install, replaceableExecutable } from "./install.ts";
import { targetName } from "./names.ts";
import { executableOf, newestRelease } from "./release.ts";
import { sourceAt } from "./source.ts";

export async function upgrade({ agent, turn, args, fromShell, show, ask }: CommandContext): Promise<void> {
  const name = fromShell ? "chanto upgrade" : "/upgrade";
  if (!["", "--check", "--yes"].includes(args)) throw new UsageFailure(`Usage: ${name} [--check|--yes]`);
  const address = (await loadConfig(agent.runtime.config.launch)).settings.upgrade_url;
  if (!address) {
    throw new Failure(`This is Chanto ${VERSION}. It has no place to upgrade from, as upgrade_url is not set.`, {
      fix: `At the top of ${withTilde(join(chantoHome(), "config.toml"))}, set upgrade_url to the folder or https URL that holds a release and its SHA256SUMS. A project cannot set it.`,
    });
  }

  const source = sourceAt(address, turn.signal);
  const release = await newestRelease(source, targetName(process.env.OPENTUI_LIBC === "musl"));
  const order = Bun.semver.order(release.version, VERSION);
  if (order === 0) return show(`Chanto ${VERSION} is the newest release at ${source.label}.`);
  if (order < 0) return show(`Chanto ${VERSION} is newer than ${release.version} at ${source.label}, and was kept.`);
  const offer = `Chanto ${release.version} is at ${source.label}. This is ${VERSION}.`;
  if (args === "--check") return show(offer);

  const path = replaceableExecutable();
  const title = `${offer} Replace ${withTilde(path)}?`;
  if (args !== "--yes" && !(await ask({ kind: "confirm", title, yes: "Upgrade", no: "Not now", unattended: false })))
    return show(`${offer} To install it, run ${name} --yes.`);

  show(`Fetching Chanto ${release.version}…`);
  await install(path, await executableOf(release, source), release.version, turn.signal);
  show(`Upgraded ${withTilde(path)} from ${VERSION} to ${release.version}.${fromShell ? "" : " Restart to use it."}`);
}
