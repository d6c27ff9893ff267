import type { Remote } from "../../extensions/mcp/http.ts";
import { logIn, type Visit } from "../../extensions/mcp/login.ts";
import { openLink } from "../../platform/browser.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";

export async function signIn(
  { session, turn, agent, show }: CommandContext,
  name: string,
  remote: Remote,
): Promise<void> {
  const { runtime } = session;
  const visit: Visit = async ({ href }, signal) => {
    show(`Log in to ${name} in your browser:\n${href}`);
    try {
      openLink(href);
    } catch {
      show("No browser could be started. Open the address yourself.");
    }
    if (!runtime.attends("confirm")) return undefined;
    const title = "Waiting for the browser. If it is on another machine, paste the address that it ends at";
    const pasted = await runtime.ask({ kind: "input", title, secret: true }, signal);
    if (pasted === null) throw new Failure("it was cancelled");
    return pasted || undefined;
  };
  try {
    await logIn(remote, visit, AbortSignal.any([turn.signal, runtime.closing.signal]));
  } catch (error) {
    turn.signal.throwIfAborted();
    throw new Failure(agent.redact(`Could not log in to ${name}: ${oneLine(toProblem(error).message, 500)}`));
  }
}
