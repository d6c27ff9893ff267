import { Turn } from "../../agent/turn.ts";
import { oneLine } from "../../platform/text.ts";
import type { Command } from "../../session/command.ts";
import type { Feature } from "../../session/feature.ts";
import type { Session } from "../../session/session.ts";

const AWAY_MS = 3 * 60_000;
const PROMPTS_WORTH_A_RECAP = 3;
const RECAP_COLUMNS = 300;
const QUESTION = "In one line, tell the user where this session stands: the task, what is done, and what comes next.";

interface Absence {
  since?: number;
  /** How many prompts the conversation had at the last recap. */
  recappedAt?: number;
  asking?: Turn;
}

const absenceOf = (): Absence => ({});

async function recap(turn: Turn): Promise<string> {
  const { askAside } = await import("../../agent/aside.ts");
  turn.agent.runtime.use(absenceOf).recappedAt = turn.agent.log.count("user");
  return oneLine(await askAside(turn, QUESTION), RECAP_COLUMNS);
}

const recapCommand: Command = {
  name: "recap",
  summary: "Sum up the session in one line",
  duringTurn: true,
  async run({ agent, turn, show }) {
    show(agent.log.count("user") > 0 ? await recap(turn) : "Nothing has happened in this session yet.");
  },
};

async function welcomeBack({ agent, runtime }: Session): Promise<void> {
  const absence = runtime.use(absenceOf);
  const prompts = agent.log.count("user");
  const wanted = agent.settings.away_summary && !/^(0|false)$/i.test(process.env.CLAUDE_CODE_ENABLE_AWAY_SUMMARY ?? "");
  if (!wanted || runtime.status.busy || prompts < PROMPTS_WORTH_A_RECAP || prompts === absence.recappedAt) return;
  absence.asking = new Turn(agent);
  // Nobody asked for it, so a failure is not worth a word.
  const line = await recap(absence.asking).catch(() => undefined);
  if (line) runtime.notify("info", `Recap: ${line}`);
}

export const recapFeature: Feature = {
  mainOnly: true,
  commands: async () => [recapCommand],
  requests: {
    focus(session, { focused }) {
      const absence = session.runtime.use(absenceOf);
      if (focused && Date.now() - (absence.since ?? Infinity) >= AWAY_MS) void welcomeBack(session);
      absence.since = focused ? undefined : (absence.since ?? Date.now());
    },
  },
  beforePrompt: (_prompt, { agent }) => agent.runtime.use(absenceOf).asking?.interrupt(),
  leave: ({ runtime }) => runtime.use(absenceOf).asking?.interrupt(),
};
