import { writeOut } from "../../platform/stdio.ts";
import type { Frontend } from "../../protocol/client.ts";
import { toBlocks } from "../../protocol/content.ts";
import { shortId } from "../../protocol/status.ts";
import { toAnsi } from "../../view/ansi.ts";
import { BLANK, type Line } from "../../view/line.ts";
import { packBlocks } from "../../view/transcript/packing.ts";
import { renderView } from "../../view/views.ts";
import { App } from "./app.ts";
import { Connection } from "./connection.ts";
import { loadRenderLibrary } from "./terminal/library.ts";

export const tui: Frontend = async (host, launch) => {
  // A broken config or an unknown session is reported before the terminal is touched.
  const client = await host.open(launch);
  const [snapshot, settings] = await Promise.all([client.snapshot({ entries: true }), client.send("terminalSettings")]);
  await loadRenderLibrary();
  const { showThinking, inline } = settings;
  const session = new Connection(client, snapshot, { showThinking, redraws: !inline, pack: packBlocks });
  const app = new App(session, settings);

  const crash = (error: unknown): void => app.crash(error);
  // Ahead of the handler that closes the session, so that the draft still reaches the history.
  const keepDraft = (): void => app.controls.prompt.clear();
  const hangUp = (): void => app.quit();
  process.stdin.once("end", hangUp).on("error", hangUp);
  process.on("uncaughtException", crash).on("unhandledRejection", crash);
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.prependOnceListener(signal, keepDraft);

  try {
    await app.open();
    app.attempt(session.start());
    if (launch.prompt) app.attempt(session.submit({ content: toBlocks(launch.prompt) }));
    await app.ended;
  } catch (error) {
    keepDraft();
    throw error;
  } finally {
    await app.close();
    await client.send("close");
    process.off("uncaughtException", crash).off("unhandledRejection", crash);
    const lines = partingLines(app);
    if (lines.length > 0) writeOut(`${toAnsi(lines, app.theme)}\n`);
  }
  return 0;
};

/** Full screen takes the conversation with it, so the last answer is printed again. */
function partingLines({ session, screen, canvas }: App): Line[] {
  const { lastAnswer, status } = session.transcript;
  const plain = { ...canvas, highlighter: undefined };
  const answer = !screen.inline && lastAnswer ? renderView({ kind: "markdown", text: lastAnswer }, plain) : [];
  if (!status.saved || session.client.remote) return answer;
  const command = `chanto -r ${shortId(status.sessionId)}`;
  const resume: Line = { spans: [{ text: "Resume with ", fg: "dim" }, { text: command }] };
  return answer.length > 0 ? [...answer, BLANK, resume] : [resume];
}
