import { currentBranch } from "../../platform/git.ts";
import { textOf, toBlocks } from "../../protocol/content.ts";
import { typedText } from "../../protocol/entry.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Feature } from "../../session/feature.ts";
import { previewOf } from "../../store/log.ts";
import { pullRequestsIn } from "./pull-requests.ts";

export const sessionsFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,

  async start(session) {
    const { runtime, store, agent } = session;
    const { launch, root } = runtime.config;
    // The terminal UI watches the branch instead.
    if (launch.frontend === "http") runtime.setStatus({ branch: currentBranch(root) ?? null });
    if (launch.resume === "") {
      if (!runtime.attends("select")) {
        throw new Failure("-r needs a session's id when there is no terminal to pick one in.", {
          fix: "`chanto sessions` lists them.",
        });
      }
      return;
    }
    if (launch.frontend !== "tui" || agent.log.info.firstPrompt !== null || store.ephemeral) return;
    const [last] = store.catalog.list({ root, limit: 1 });
    if (last) runtime.setStatus({ lastSession: { title: last.title ?? last.firstPrompt ?? "", time: last.updated } });
  },

  async enter(session, arrival) {
    if (arrival !== "startup") session.runtime.setStatus({ lastSession: null });
    else if (session.runtime.config.launch.resume === "" && session.runtime.attends("select")) {
      void session.submit({ content: toBlocks("/resume") });
    }
  },

  afterRun({ access }, { content }, { agent }) {
    if (!access.some(({ kind }) => kind === "shell")) return;
    for (const url of pullRequestsIn(textOf(toBlocks(content)))) agent.log.linkPullRequest(url);
  },

  afterTurn({ text }, { agent }) {
    const prompt = agent.context.messages.findLast((message) => message.kind === "user");
    if (!prompt) return;
    const { root, launch } = agent.runtime.config;
    const branch = currentBranch(root) ?? null;
    if (launch.frontend === "http" && !agent.parent) agent.runtime.setStatus({ branch });
    agent.log.describe({
      branch,
      lastPrompt: previewOf(typedText(prompt)),
      lastAnswer: previewOf(text),
    });
  },
};
