import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { statOf, targetStatOf } from "../../platform/disk.ts";
import { chantoHome, relativeIfInside, resolvePath } from "../../platform/paths.ts";
import type { Portable } from "../../protocol/portable.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { shortId } from "../../protocol/status.ts";
import type { CommandContext } from "../../session/command.ts";
import type { Log } from "../../store/log.ts";
import { Store } from "../../store/store.ts";
import { secrets } from "../secrets/secrets.ts";
import { findResumable, openSaved } from "../sessions/resumable.ts";
import { uploadGist } from "./gist.ts";
import { exportMarkdown } from "./markdown.ts";
import { portableOf, scrubbed, withoutToolOutput } from "./outgoing.ts";
import { sharePage } from "./page.ts";

interface ShareOptions {
  /** An id or a title. Without one: the open session, or from the shell this project's latest. */
  wanted: string;
  toolOutput: boolean;
  gist: boolean;
}

export async function share(context: CommandContext, { wanted, toolOutput, gist }: ShareOptions): Promise<void> {
  const log = await chooseLog(context, wanted);
  const page = sharePage(outgoing(context, log, toolOutput));
  const name = `${encodeURIComponent(log.info.id)}.html`;
  const path = join(chantoHome(), "shares", name);
  save(path, page, "w");
  context.show(path);
  if (gist) await uploadGist(context, name, page);
}

export async function exportTo(context: CommandContext, file: string): Promise<void> {
  const { agent, ask, show } = context;
  const { cwd } = agent.runtime.config;
  const text = exportMarkdown(outgoing(context, agent.log, true));
  const given = resolvePath(cwd, file);
  const isFolder = file.endsWith("/") || targetStatOf(given)?.isDirectory();
  const path = isFolder ? join(given, `chanto-${shortId(agent.log.info.id)}.md`) : given;
  const name = relativeIfInside(cwd, path);
  const exists = statOf(path) !== undefined;
  const title = `${name} exists. Replace it?`;
  if (exists && !(await ask({ kind: "confirm", title, yes: "Replace", no: "Keep", unattended: false })))
    throw new Failure(`${name} exists, and is unchanged.`, { fix: "Give another name: /export <file>." });
  save(path, text, exists ? "w" : "wx");
  show(`Exported to ${name}`);
}

async function chooseLog(
  { session: { store, runtime }, agent, fromShell }: CommandContext,
  wanted: string,
): Promise<Log> {
  const { root } = runtime.config;
  const [saved] = wanted
    ? [await findResumable(store.catalog, wanted, root)]
    : fromShell
      ? store.catalog.list({ root, limit: 1 })
      : [];
  if (!saved) return agent.log;
  // Sharing one of Claude Code's does not take it over.
  return "file" in saved ? openSaved(new Store(true), runtime.config, saved) : store.view(saved);
}

function outgoing({ agent }: CommandContext, log: Log, toolOutput: boolean): Portable {
  if (log.info.firstPrompt === null) throw new Failure("There is no conversation here yet.");
  const known = agent.runtime.use(secrets);
  known.scanProject();
  const portable = portableOf(log);
  return scrubbed(toolOutput ? portable : withoutToolOutput(portable), (text) => known.redactIn(text, log.info.cwd));
}

function save(path: string, text: string, flag: "w" | "wx"): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag, mode: 0o600 });
  } catch (error) {
    throw new Failure(`Can't write ${path}: ${toProblem(error).message}`);
  }
}
