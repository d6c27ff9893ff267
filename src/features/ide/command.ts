import { withTilde } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { findEditors, type Lock, lockFolder, obviousEditor } from "./locks.ts";
import { ideState } from "./state.ts";

const FOLDERS_COLUMNS = 60;
const DISCONNECT = "disconnect";

export async function manageEditors(context: CommandContext): Promise<void> {
  const { session, words, show } = context;
  const { runtime } = session;
  const [action, ...rest] = words.map((word) => word.toLowerCase());
  if (action && !["list", "connect", DISCONNECT].includes(action))
    throw new UsageFailure(`/ide has no action "${action}".`, { fix: "Use list, connect or disconnect." });
  await runtime.use(ideState).waking?.();
  if (action === DISCONNECT) return disconnect(context);

  const locks = findEditors(runtime);
  const current = runtime.use(ideState).editor?.lock;
  if (locks.length === 0) {
    const fix = `Open one that has a Claude Code plugin, such as VS Code, a JetBrains IDE or Neovim. Chanto looks in ${withTilde(lockFolder())}.`;
    if (action === "connect") throw new Failure("No editor is running.", { fix });
    return show(`No editor is running. ${fix}`);
  }
  if (action === "list" || (!action && !runtime.attends("select"))) {
    const rows = locks.map((lock) => [lock.name, `${lock.port}`, foldersOf(lock), remarkOn(lock, current)]);
    return show({ kind: "table", columns: ["Editor", "Port", "Workspace", ""], rows });
  }

  const wanted = rest.join(" ");
  const named = locks.filter(({ name, port }) => name.toLowerCase().includes(wanted) || `${port}` === wanted);
  if (named.length === 0) throw new Failure(`No running editor is "${wanted}".`, { fix: "/ide list shows them." });
  const obvious = action && (named.length === 1 ? named[0] : obviousEditor(named));
  const chosen = obvious || (await pick(context, named, current));
  if (chosen === DISCONNECT) return disconnect(context);
  if (!chosen) return;
  if (chosen.port !== current?.port) await (await import("./connect.ts")).connect(session, chosen);
  show(`Connected to ${chosen.name}.${chosen.nearness > 0 ? "" : " Its workspace does not hold this project."}`);
}

async function pick(
  { session, ask }: CommandContext,
  locks: Lock[],
  current?: Lock,
): Promise<Lock | typeof DISCONNECT | undefined> {
  if (!session.runtime.attends("select"))
    throw new Failure("Several editors fit.", { fix: "Find the port with /ide list, and use /ide connect <port>." });
  const options = locks.map((lock) => ({
    value: `${lock.port}`,
    label: lock.name,
    detail: [remarkOn(lock, current), foldersOf(lock)].filter(Boolean).join(" · "),
  }));
  const answer = await ask({
    kind: "select",
    title: "Connect to which editor?",
    options: current ? [...options, { value: DISCONNECT, label: "Disconnect" }] : options,
    initial: current && `${current.port}`,
  });
  const [value] = answer?.values ?? [];
  return value === DISCONNECT ? value : locks.find(({ port }) => `${port}` === value);
}

async function disconnect({ session, show }: CommandContext): Promise<void> {
  const { editor } = session.runtime.use(ideState);
  await editor?.close();
  show(editor ? `Disconnected from ${editor.lock.name}.` : "No editor is connected.");
}

function foldersOf({ folders }: Lock): string {
  return oneLine(folders.map(withTilde).join(", "), FOLDERS_COLUMNS);
}

function remarkOn({ port, ownsTerminal, nearness }: Lock, current?: Lock): string {
  if (port === current?.port) return "connected";
  return ownsTerminal ? "this terminal" : nearness > 0 ? "this project" : "";
}
