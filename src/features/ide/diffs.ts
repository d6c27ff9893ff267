import { basename } from "node:path";
import { withLf } from "../../platform/encoding.ts";
import { oneLine } from "../../platform/text.ts";
import type { Interaction, PermissionAnswer } from "../../protocol/interaction.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { SessionRuntime } from "../../session/runtime.ts";
import type { Editor } from "./editor.ts";

interface Diff {
  questionId: string;
  callId: string;
  tab: string;
  /** Stops waiting for the editor's answer. */
  waiting: AbortController;
  /** What the user said in the editor, if they said it there first. */
  answer?: PermissionAnswer;
}

/** The longest that a timer can run. The user may take any time. */
const FOREVER_MS = 2 ** 31 - 1;
const CLOSE_MS = 2000;
const REASON_COLUMNS = 200;

/** Makes the editor a second place to answer each approval of a change to one file. */
export function showDiffs(editor: Editor, runtime: SessionRuntime): void {
  const diffs = new Set<Diff>();
  const { name } = editor.lock;
  let explained = false;

  const close = (diff: Diff): void => {
    diffs.delete(diff);
    diff.waiting.abort();
    editor.call("close_tab", { tab_name: diff.tab }, { timeout: CLOSE_MS }).catch(() => {});
  };

  const open = async (question: Interaction): Promise<void> => {
    if (question.kind !== "permission" || !question.amendable || !runtime.config.settings.ide.diffs) return;
    const { id, callId, amendable } = question;
    const { path, text } = amendable;
    // Neovim's plugin knows a diff by the two signs. Without them, older versions close the file's own buffer.
    const tab = `✻ [Chanto] ${basename(path)} (${id.slice(0, 6)}) ⧉`;
    const diff: Diff = { questionId: id, callId, tab, waiting: new AbortController() };
    const { signal } = diff.waiting;
    diffs.add(diff);
    if (!explained) runtime.notify("info", `Changes also open as diffs in ${name}. Answer there or here.`);
    explained = true;
    try {
      const input = { old_file_path: path, new_file_path: path, new_file_contents: text, tab_name: tab };
      const reply = await editor.call("openDiff", input, { signal, timeout: FOREVER_MS });
      diff.answer = answerIn(reply, text);
      if (diff.answer) runtime.interactions.answer(id, diff.answer);
    } catch (error) {
      if (signal.aborted) return;
      const reason = oneLine(toProblem(error).message, REASON_COLUMNS);
      runtime.notify("warning", `${name} could not show the diff, so answer here: ${reason}`);
    }
  };

  /** An accepted diff stays until the file is written, since the editor reloads the file as the diff closes. */
  const settle = (diff: Diff, written: boolean): void => {
    if (written || diff.answer?.amended === undefined) close(diff);
    else runtime.notify("warning", `Your version was not written. Its diff is still open in ${name}.`);
    diffs.delete(diff);
  };

  const unsubscribe = runtime.events.subscribe(runtime.events.seq, (event) => {
    if (event.type === "interaction") void open(event.interaction);
    for (const diff of diffs) {
      if (diff.answer?.decision !== "allow") {
        if (event.type === "interaction-end" && event.id === diff.questionId) close(diff);
      } else if (event.type === "entry" && event.entry.kind === "result" && event.entry.callId === diff.callId) {
        settle(diff, event.entry.status === "ok");
      }
    }
  });
  editor.owned.defer(() => {
    unsubscribe();
    diffs.forEach(close);
  });
  runtime.interactions.open.forEach(open);
}

/** Anything else, such as a tab that was merely closed, leaves the question open in the terminal. */
function answerIn([verdict, saved]: string[], proposed: string): PermissionAnswer | undefined {
  if (verdict === "DIFF_REJECTED") return { decision: "deny" };
  if (verdict !== "FILE_SAVED") return undefined;
  const text = withLf(saved ?? proposed);
  // Neovim's plugin ends the text with a line break of its own.
  const amended = finalBreaks(text) === finalBreaks(proposed) + 1 ? text.slice(0, -1) : text;
  return amended === proposed ? { decision: "allow" } : { decision: "allow", amended };
}

function finalBreaks(text: string): number {
  let count = 0;
  while (text[text.length - 1 - count] === "\n") count++;
  return count;
}
