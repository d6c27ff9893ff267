import { Failure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import type { Listing, SavedSession } from "../../store/catalog.ts";
import { asTree, SHORT_ID, sessionOption, sessionTable, titleOf } from "./listing.ts";

const ROWS_PRINTED = 200;

function noneFound({ search }: Listing): string {
  return search ? "No session here matches." : "This project has no saved sessions.";
}

export function printSessions({ session, show }: CommandContext, listing: Listing): void {
  const found = session.store.catalog.list({ ...listing, root: session.runtime.config.root, limit: ROWS_PRINTED + 1 });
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

export async function switchTo({ session, show }: CommandContext, saved: SavedSession): Promise<void> {
  const { store, runtime } = session;
  if (saved.id === session.agent.log.info.id) return show("That is the open session.");
  if (saved.root !== runtime.config.root) {
    throw new Failure(`That session belongs to ${saved.root}.`, {
      fix: `Open it there with: chanto -r ${saved.id.slice(0, SHORT_ID)}`,
    });
  }
  const forks = runtime.config.launch.forkSession && runtime.config.launch.resume === "";
  const log = forks ? store.fork(store.view(saved)) : store.resume(saved);
  await session.open(log, "resume");
}

/** The picker, which comes back after each row action. */
export async function pickSession(context: CommandContext, listing: Listing): Promise<void> {
  const { session, ask, show } = context;
  const { catalog } = session.store;
  if (!session.runtime.attends("select")) return printSessions(context, listing);
  let { archived = false } = listing;
  let filter = "";
  let initial: string | undefined;
  for (;;) {
    const everything = catalog.list({ ...listing, archived: true, root: session.runtime.config.root });
    if (everything.length === 0) return show(noneFound(listing));
    const answer = await ask({
      kind: "select",
      title: listing.search ? `Sessions that mention "${listing.search}"` : "Resume a session",
      options: asTree(everything.filter((saved) => archived || !saved.archived)).map(sessionOption),
      filter,
      initial,
      actions: [
        { id: "delete", key: "ctrl+d", label: "delete" },
        { id: "archive", key: "ctrl+a", label: "archive" },
        { id: "all", key: "tab", label: archived ? "hide archived" : "show archived" },
      ],
    });
    if (!answer) return;
    [initial] = answer.values;
    filter = answer.text ?? "";
    const saved = everything.find(({ id }) => id === initial);
    if (answer.action === "all") archived = !archived;
    else if (!saved) continue;
    else if (answer.action === "archive") catalog.setArchived(saved.id, !saved.archived);
    else if (answer.action === "delete") await deleteSession(context, saved);
    else return switchTo(context, saved);
  }
}
