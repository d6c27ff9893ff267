import { oneLine, plural } from "../../platform/text.ts";
import type { SelectOption } from "../../protocol/interaction.ts";
import { shortId } from "../../protocol/status.ts";
import type { View } from "../../protocol/view.ts";
import type { Digest } from "../../store/log.ts";
import { ago } from "../../view/format.ts";
import type { Resumable } from "./resumable.ts";

const TITLE_COLUMNS = 60;

export interface Row {
  session: Resumable;
  depth: number;
}

/** A fork starts as its parent did, so without a name it goes by its last prompt. */
export function titleOf(session: Resumable): string {
  const { title, parentId, firstPrompt } = session;
  const own = parentId === null ? undefined : digestOf(session).lastPrompt;
  return oneLine(title ?? own ?? firstPrompt ?? "", TITLE_COLUMNS) || "Untitled";
}

/** Puts forks under their parents, given sessions newest first. A family stands where its newest member would. */
export function asTree(sessions: Resumable[]): Row[] {
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const children = Map.groupBy(sessions, ({ parentId }) => parentId);
  const placed = new Set<Resumable>();
  const rows: Row[] = [];
  for (const session of sessions) {
    if (placed.has(session)) continue;
    let top = session;
    for (let parent = byId.get(top.parentId ?? ""); parent; parent = byId.get(top.parentId ?? "")) top = parent;
    const pending: Row[] = [{ session: top, depth: 0 }];
    for (let row = pending.pop(); row; row = pending.pop()) {
      rows.push(row);
      placed.add(row.session);
      const depth = row.depth + 1;
      for (const child of children.get(row.session.id)?.toReversed() ?? []) pending.push({ session: child, depth });
    }
  }
  return rows;
}

function digestOf({ digest }: Resumable): Digest {
  return digest ? JSON.parse(digest) : {};
}

function facts(session: Resumable, { branch, filesChanged }: Digest): string[] {
  return [
    ago(Date.now() - session.updated),
    branch ?? "",
    filesChanged ? plural(filesChanged, "file") : "",
    "file" in session ? "Claude Code" : session.archived ? "archived" : "",
  ];
}

export function sessionOption({ session, depth }: Row, openId: string): SelectOption {
  const digest = digestOf(session);
  const views: View[] = [
    { kind: "text", text: `> ${digest.lastPrompt ?? session.firstPrompt}` },
    { kind: "text", text: digest.lastAnswer ?? "", tone: "dim" },
  ];
  return {
    value: session.id,
    label: titleOf(session),
    detail: [...facts(session, digest), session.id === openId && "open"].filter(Boolean).join(" · "),
    keywords: `${session.id} ${session.title ?? ""} ${session.firstPrompt} ${"file" in session ? "Claude Code" : ""}`,
    preview: { kind: "group", views },
    depth,
  };
}

export function sessionTable(rows: Row[]): View {
  return {
    kind: "table",
    columns: ["Id", "Title", "Last used", "Branch", "Changed"],
    rows: rows.map(({ session, depth }) => {
      const [age = "", branch = "", files = "", mark] = facts(session, digestOf(session));
      const indent = depth > 0 ? `${"\u00a0\u00a0".repeat(depth - 1)}└ ` : "";
      return [shortId(session.id), indent + titleOf(session) + (mark ? ` (${mark})` : ""), age, branch, files];
    }),
  };
}
