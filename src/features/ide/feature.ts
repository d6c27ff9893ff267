import type { Agent } from "../../agent/agent.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Config } from "../../config/config.ts";
import type { Feature } from "../../session/feature.ts";
import type { Session } from "../../session/session.ts";
import type { Editor } from "./editor.ts";
import { ideState } from "./state.ts";
import { diagnosticsTool } from "./tool.ts";

/** Loading the client waits until the screen is up. */
const AFTER_FIRST_FRAME_MS = 150;

function editorOf({ runtime }: Agent): Editor | undefined {
  return runtime.use(ideState).editor;
}

function connectsOnStart({ settings, launch }: Config): boolean {
  if (launch.frontend !== "tui" && launch.frontend !== "plain") return false;
  if (settings.ide.connect !== "terminal") return settings.ide.connect === "always";
  const discovers = settings.compat.claude && !(launch.bare || launch.safeMode || launch.restricted);
  return discovers && Boolean(process.env.CLAUDE_CODE_SSE_PORT);
}

function start(session: Session): void {
  if (!connectsOnStart(session.runtime.config)) return;
  const state = session.runtime.use(ideState);
  let connecting: Promise<void> | undefined;
  const wake = async (): Promise<void> => {
    connecting ??= import("./connect.ts").then(({ connectOnStart }) => connectOnStart(session));
    await connecting;
    state.waking = undefined;
  };
  state.waking = wake;
  setTimeout(() => session.runtime.closing.signal.aborted || wake(), AFTER_FIRST_FRAME_MS).unref();
}

async function newProblems(editor: Editor, turn: Turn, only?: "error"): Promise<string | undefined> {
  return (await import("./new-problems.ts")).newProblems(editor, turn, only);
}

export const ideFeature: Feature = {
  commands: async () => [
    {
      name: "ide",
      args: "[list | connect [editor] | disconnect]",
      summary: "Connect to an editor, for its selection, diagnostics and diffs",
      duringTurn: true,
      run: async (context) => (await import("./command.ts")).manageEditors(context),
    },
  ],
  start,

  tools(tools, { runtime }) {
    const { launch } = runtime.config;
    const offered = runtime.use(ideState).used && (launch.tools?.includes(diagnosticsTool.name) ?? !launch.bare);
    return offered ? [...tools, diagnosticsTool] : tools;
  },
  async beforePrompt(prompt, turn) {
    if (prompt.automatic || turn.agent.parent) return;
    await turn.agent.runtime.use(ideState).waking?.();
    const editor = editorOf(turn.agent);
    if (editor) await (await import("./selection.ts")).attachSelection(editor, prompt, turn);
  },
  async beforeRun(call, turn) {
    const editor = editorOf(turn.agent);
    if (editor && call.tool.category === "edit" && turn.agent.settings.ide.diagnostics)
      await (await import("./new-problems.ts")).watchFiles(editor, call, turn);
  },
  async beforeStep(turn) {
    const editor = editorOf(turn.agent);
    const news = editor && (await newProblems(editor, turn));
    if (news) turn.agent.remind(news);
  },
  // A language server takes a moment, so what the last edit broke may show only now.
  beforeStop(_reply, turn) {
    const editor = editorOf(turn.agent);
    return editor && newProblems(editor, turn, "error");
  },
};
