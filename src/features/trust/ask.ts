import { savedTrust, trustFile, withheldWarning } from "../../config/trust.ts";
import { replaceFile } from "../../config/write.ts";
import { mainCheckout, withTilde } from "../../platform/paths.ts";
import type { Session } from "../../session/session.ts";

/** Asks once for each folder, and only if it holds something that trust would enable. Names what stays off. */
export async function askForTrust(session: Session, signal?: AbortSignal): Promise<void> {
  const { runtime } = session;
  const { root, withheld } = runtime.config;
  if (withheld.length > 0 && runtime.attends("confirm") && savedTrust(root) === undefined) {
    const text = [
      "It holds files that can run commands, approve tools or choose where your prompts go:",
      ...withheld.map((what) => `  ${what}`),
      "Without trust, Chanto still works here and keeps the folder's deny and ask rules.",
    ].join("\n");
    const title = `Do you trust ${withTilde(mainCheckout(root))}?`;
    const trusted = await runtime.ask(
      {
        kind: "confirm",
        title,
        view: { kind: "text", text },
        yes: "Yes, use its settings",
        no: "No, work without them",
        unattended: false,
      },
      signal,
    );
    await setTrust(session, trusted);
  }
  const warning = withheldWarning(runtime.config);
  if (warning) runtime.notify("warning", warning);
}

export async function setTrust(session: Session, trusted: boolean): Promise<void> {
  const { root } = session.runtime.config;
  replaceFile(trustFile(root), `${JSON.stringify({ root: mainCheckout(root), trusted })}\n`);
  await session.reconfigure({ trust: false });
}
