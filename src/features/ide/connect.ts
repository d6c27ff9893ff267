import { connectTo } from "../../extensions/mcp/client.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { Session } from "../../session/session.ts";
import { showDiffs } from "./diffs.ts";
import { Editor } from "./editor.ts";
import { findEditors, type Lock, obviousEditor } from "./locks.ts";
import { onNotification, showSelection } from "./selection.ts";
import { SocketTransport } from "./socket.ts";
import { ideState } from "./state.ts";

const CONNECT_MS = 3000;

/** The editor in use, if any, is given up only once this one has answered. */
export async function connect({ runtime }: Session, lock: Lock): Promise<void> {
  const signal = AbortSignal.any([runtime.closing.signal, AbortSignal.timeout(CONNECT_MS)]);
  const transport = new SocketTransport(lock, signal);
  // An editor sends its selection and queued mentions as soon as the socket opens.
  const early: Parameters<typeof onNotification>[2][] = [];
  let hear = (notification: (typeof early)[number]): unknown => early.push(notification);
  transport.onmessage = (message) => "method" in message && hear(message);
  const client = await connectTo(transport, { signal, timeout: CONNECT_MS }).catch(async (error: unknown) => {
    await transport.close();
    throw new Failure(
      `${lock.name} on port ${lock.port} ${signal.aborted ? "did not answer" : "refused the connection"}.`,
      {
        fix: "Restart its Claude Code plugin, then run /ide.",
        detail: toProblem(error).message,
      },
    );
  });
  const editor = new Editor(lock, client);
  if (runtime.closing.signal.aborted) return editor.close();

  const state = runtime.use(ideState);
  void state.editor?.close();
  Object.assign(state, { editor, used: true });
  editor.owned.defer(() => {
    state.editor = undefined;
    runtime.setStatus({ ide: null });
  });
  client.onclose = () => {
    if (editor.owned.disposed) return;
    editor.owned.dispose();
    runtime.notify("info", `${lock.name} closed the connection. /ide connects again.`);
  };
  showSelection(editor, runtime);
  showDiffs(editor, runtime);
  hear = (notification) => editor.owned.disposed || onNotification(editor, runtime, notification);
  early.forEach(hear);
  await client.notification({ method: "ide_connected", params: { pid: process.pid } }).catch(() => {});
}

/** Never fails: the session works without an editor. */
export async function connectOnStart(session: Session): Promise<void> {
  const { runtime } = session;
  const asked = runtime.config.settings.ide.connect === "always";
  const lock = obviousEditor(findEditors(runtime));
  try {
    if (lock && (asked || lock.ownsTerminal)) await connect(session, lock);
    else if (asked) runtime.notify("info", "No single editor has this project open. /ide lists those that run.");
  } catch (error) {
    if (!runtime.closing.signal.aborted) runtime.notify("warning", toProblem(error));
  }
}
