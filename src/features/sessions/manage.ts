import { Failure } from "../../protocol/problem.ts";
import { shortId } from "../../protocol/status.ts";
import type { View } from "../../protocol/view.ts";
import type { CommandContext } from "../../session/command.ts";
import type { Listing, SavedSession } from "../../store/catalog.ts";
import { listClaude } from "../import/claude/saved.ts";
import { asTree, sessionOption, sessionTable, titleOf } from "./listing.ts";
import { openSaved, type Resumable } from "./resumable.ts";

const ROWS_PRINTED = 200;
const ROWS_OFFERED = 1000;

const OLDER_LEFT_OUT: View = {
  kind: "text",
  text: "These are the newest. ctrl+f searches all for what you typed.",
  tone: "dim",
};

function noneFound({ search }: Listing): string {
  return search ? "No session here matches." : "This project has no saved sessions.";
}

/** This project's sessions and Claude Code's, newest first. */
function listAll({ session: { store, runtime } }: CommandContext, listing: Listing): Resumable[] {
  const { root } = runtime.config;
  const all = [...store.catalog.list({ ...listing, root }), ...listClaude(store.catalog, root, listing.search)];
  return all.sort((a, b) => b.updated - a.updated);
}

/** Throws for one of Claude Code's, whose files Chanto only reads. */
export function ownSession(saved: Resumable): SavedSession {
  if (!("file" in saved)) return saved;
  throw new Failure("That conversation is Claude Code's, and Chanto never changes its files.", {
    fix: "Resume it once to make a copy that you can archive.",
  });
}

export function printSessions(context: CommandContext, listing: Listing): void {
  const { show } = context;
  const found = listAll(context, { ...listing, limit: ROWS_PRINTED + 1 });
  show(found.length > 0 ? sessionTable(asTree(found.slice(0, ROWS_PRINTED))) : noneFound(listing));
  if (found.length > ROWS_PRINTED)
    show({ kind: "text", text: "Older ones are left out. Narrow the list with --search.", tone: "dim" });
}

/** Resolves to whether it was deleted. */
export async function deleteSession(
  { session, ask, turn, fromShell }: CommandContext,
  saved: SavedSession,
): Promise<boolean> {
  if (saved.id === session.agent.log.info.id)
    throw new Failure("The open session can't be deleted.", { fix: "Leave it with /clear first." });
  const title = `Delete "${titleOf(saved)}" and its checkpoints? Project files are not touched.`;
  if (!fromShell && !(await ask({ kind: "confirm", title, yes: "Delete", no: "Keep", unattended: true }))) return false;
  session.store.catalog.delete(saved);
  await (await import("../checkpoints/upkeep.ts")).forgetCheckpoints(saved.id, turn.signal);
  return true;
}

export async function switchTo({ session, show }: CommandContext, saved: Resumable): Promise<void> {
  const { store, runtime } = session;
  if (saved.id === session.agent.log.info.id) return show("That is the open session.");
  if (saved.root !== runtime.config.root) {
    throw new Failure(`That session belongs to ${saved.root}.`, {
      fix: `Open it there with: chanto -r ${shortId(saved.id)}`,
    });
  }
  const forks = runtime.config.launch.forkSession && runtime.config.launch.resume === "";
  const log = await openSaved(store, runtime.config, saved, forks ? {} : undefined);
  await session.open(log, log.info.id === saved.id ? "resume" : "fork");
}

/** The picker, which comes back after each row action. */
export async function pickSession(context: CommandContext, listing: Listing): Promise<void> {
  const { session, ask, show } = context;
  const { catalog } = session.store;
  if (!session.runtime.attends("select")) return printSessions(context, listing);
  let { archived = false, search } = listing;
  let filter = "";
  let initial: string | undefined;
  for (;;) {
    const everything = listAll(context, { search, archived: true, limit: ROWS_OFFERED });
    if (everything.length === 0) return show(noneFound({ search }));
    const answer = await ask({
      kind: "select",
      title: search ? `Sessions that mention "${search}"` : "Resume a session",
      view: everything.length >= ROWS_OFFERED ? OLDER_LEFT_OUT : undefined,
      options: asTree(everything.filter((saved) => archived || !saved.archived)).map((row) =>
        sessionOption(row, session.agent.log.info.id),
      ),
      filter,
      initial,
      actions: [
        { id: "delete", key: "ctrl+d", label: "delete" },
        { id: "archive", key: "ctrl+a", label: "archive" },
        { id: "search", key: "ctrl+f", label: "search all" },
        { id: "all", key: "tab", label: archived ? "hide archived" : "show archived" },
      ],
    });
    if (!answer) return;
    [initial] = answer.values;
    filter = answer.text ?? "";
    const saved = everything.find(({ id }) => id === initial);
    if (answer.action === "all") archived = !archived;
    else if (answer.action === "search") [search, filter] = [filter, ""];
    else if (!saved) continue;
    else if (answer.action === undefined) return switchTo(context, saved);
    else {
      try {
        if (answer.action === "archive") catalog.setArchived(ownSession(saved).id, !saved.archived);
        else await deleteSession(context, ownSession(saved));
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        session.runtime.notify("warning", error.problem);
      }
    }
  }
}
