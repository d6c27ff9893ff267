import type { CommandContext } from "../../session/command.ts";
import type { Session } from "../../session/session.ts";

/** What the steps of choosing a model need, whether a command or the start of a session runs them. */
export interface Dialog extends Pick<CommandContext, "session" | "ask" | "show"> {
  signal: AbortSignal;
}

export function dialogOf({ session, ask, show, turn }: CommandContext): Dialog {
  return { session, ask, show, signal: turn.signal };
}

export function startDialog(session: Session): Dialog {
  const { runtime } = session;
  return {
    session,
    signal: runtime.closing.signal,
    ask: (question) => runtime.ask(question),
    show: (view) =>
      runtime.emit({ type: "view", view: typeof view === "string" ? { kind: "text", text: view } : view }),
  };
}

/** Says what the wait is for, until `work` is done. */
export async function waitFor<Result>({ session }: Dialog, text: string, work: Promise<Result>): Promise<Result> {
  session.runtime.emit({ type: "activity", text });
  return work.finally(() => session.runtime.emit({ type: "activity", text: null }));
}
