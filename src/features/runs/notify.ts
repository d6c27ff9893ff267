import { runProcess } from "../../platform/process.ts";
import { MACOS } from "../../platform/system.ts";
import { toProblem } from "../../protocol/problem.ts";
import { isActive, type Run } from "./record.ts";

const TIMEOUT_MS = 5000;
const TITLE = "Chanto";

/** Says that a run has ended or needs its user. Nothing of the task, the code or the answer leaves the machine. */
export async function notify(run: Run): Promise<void> {
  const { id, state, verdict = null } = run;
  const { desktop, ntfy, webhook } = run.notify;
  const link = isActive(run) ? `chanto attach ${id}` : `chanto runs show ${id}`;
  const text = `Run ${id}: ${state}${verdict ? `, ${verdict}` : ""}. ${link}`;
  const sent = await Promise.allSettled([
    desktop && showOnDesktop(text),
    ntfy && post("ntfy", ntfy, text, { Title: TITLE }),
    webhook &&
      post("webhook", webhook, JSON.stringify({ id, state, verdict, link }), { "Content-Type": "application/json" }),
  ]);
  for (const one of sent)
    if (one.status === "rejected") console.error(`Could not notify: ${toProblem(one.reason).message}`);
}

async function post(name: string, url: string, body: string, headers: Record<string, string>): Promise<void> {
  const response = await fetch(url, { method: "POST", body, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`notify.${name} answered ${response.status}`);
}

/** `text` is Chanto's own, with no quote or markup in it. */
async function showOnDesktop(text: string): Promise<void> {
  const argv: [string, ...string[]] = MACOS
    ? ["osascript", "-e", `display notification "${text}" with title "${TITLE}"`]
    : ["notify-send", TITLE, text];
  if (Bun.which(argv[0])) await runProcess(argv, { timeoutMs: TIMEOUT_MS });
}
