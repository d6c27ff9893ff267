import { textIn } from "../../../platform/disk.ts";
import { Failure } from "../../../protocol/problem.ts";
import type { Command, CommandContext } from "../../../session/command.ts";
import { logFiles, logFolder } from "../../logs/files.ts";
import BATCH from "./batch.md" with { type: "text" };
import CHANGES from "./changes.md" with { type: "text" };
import DEBUG from "./debug.md" with { type: "text" };
import FEWER_PROMPTS from "./fewer-permission-prompts.md" with { type: "text" };
import PR_COMMENTS from "./pr-comments.md" with { type: "text" };
import { promptOf } from "./prompt.ts";
import SECURITY_REVIEW from "./security-review.md" with { type: "text" };
import SIMPLIFY from "./simplify.md" with { type: "text" };

const LOG_LINES = 80;
const LOG_DAYS = 2;

function labelled(label: string, text: string): string {
  return text && `${label}: ${text}`;
}

function send({ prompt, args }: CommandContext, ...sections: string[]): Promise<void> {
  return prompt(promptOf(sections), { mentions: args });
}

function sessionLog(sessionId: string): string {
  const lines = logFiles()
    .slice(-LOG_DAYS)
    .flatMap((file) => textIn(file).split("\n"))
    .filter((line) => line.includes(sessionId));
  return `This session's latest entries in ${logFolder()}:\n${lines.slice(-LOG_LINES).join("\n") || "(none)"}`;
}

const bundled: Command[] = [
  {
    name: "code-review",
    aliases: ["review"],
    args: "[low|medium|high|xhigh|max] [--fix] [--comment] [--max-findings n|all|default] [pr#|branch|range|path]",
    summary: "Review the branch, or a target, for bugs",
    run: async (context) => (await import("./review.ts")).review(context),
  },
  {
    name: "simplify",
    args: "[target]",
    summary: "Clean up the changed code, then run the tests",
    run: (context) => send(context, SIMPLIFY, CHANGES, labelled("Target", context.args)),
  },
  {
    name: "batch",
    args: "<instruction>",
    summary: "Split a large change among agents, each in its own worktree",
    run(context) {
      if (!context.args)
        throw new Failure("/batch needs a change to make.", { fix: "For example: /batch move the tests to bun:test" });
      return send(context, BATCH, labelled("The change", context.args));
    },
  },
  {
    name: "debug",
    args: "[description]",
    summary: "Reproduce a problem, find its cause and fix it",
    run: (context) =>
      send(context, DEBUG, labelled("The problem", context.args), sessionLog(context.agent.log.info.id)),
  },
  {
    name: "fewer-permission-prompts",
    summary: "Add allow rules for the read-only commands that this project's sessions use",
    async run(context) {
      const tally = (await import("./tally.ts")).tally(context.session);
      if (!tally) return context.show("This project's saved sessions hold no commands or MCP calls that need a rule.");
      const { trusted } = context.agent.runtime.config;
      const caveat = "This folder is not trusted: tell the user that the rules apply only after /trust.";
      await send(context, FEWER_PROMPTS, trusted ? "" : caveat, tally);
    },
  },
  {
    name: "security-review",
    args: "[target]",
    summary: "Look for vulnerabilities in the branch's changes",
    run: (context) => send(context, SECURITY_REVIEW, CHANGES, labelled("Target", context.args)),
  },
  {
    name: "pr-comments",
    args: "[pr]",
    summary: "Show a pull request's comments, thread by thread",
    run: (context) => send(context, PR_COMMENTS, labelled("Pull request", context.args)),
  },
];

export const commands: Command[] = bundled.map((command) => ({ ...command, replaceable: true }));
