import type { Command } from "../../session/command.ts";

export const commands: Command[] = [
  {
    name: "cost",
    summary: "Show this session's tokens and cost, by model, agent and tool",
    duringTurn: true,
    run: async ({ agent, show }) => show({ kind: "group", views: (await import("./session.ts")).costViews(agent) }),
  },
  {
    name: "usage",
    args: "[today | cheaper [model|off] | limit [n|off]]",
    summary: "Show spending and the provider's limits, or make subagents cheaper",
    duringTurn: true,
    run: async (context) => (await import("./usage.ts")).runUsage(context),
  },
  {
    name: "stats",
    summary: "Show sessions, prompts, tokens and cost over the last 7 and 30 days",
    duringTurn: true,
    async run({ session, show }) {
      show((await import("./stats.ts")).statsView(session.store.ledger, session.runtime.config.root, Date.now()));
    },
  },
  {
    name: "insights",
    args: "[--last <n> | --session <id>]",
    summary: "Rank wasted tokens, with a fix for each cause",
    duringTurn: true,
    subcommand: { words: ["--last", "--session"] },
    run: async (context) => (await import("./insights.ts")).runInsights(context),
  },
];
