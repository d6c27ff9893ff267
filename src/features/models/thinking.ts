import type { Agent } from "../../agent/agent.ts";
import { EFFORTS, type Effort } from "../../protocol/model.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { saveChoice, showChoice } from "./choice.ts";

/** Leaves the effort to the provider. */
const AUTO = "auto";

function effortNamed(word: string, others: string): Effort {
  const effort = EFFORTS.find((known) => known === word);
  if (effort) return effort;
  throw new Failure(`"${word}" is not an effort.`, { fix: `Use ${others}, or one of ${EFFORTS.join(", ")}.` });
}

function change(agent: Agent, wanted: { think?: boolean; effort?: Effort }): void {
  Object.assign(agent.choice, wanted);
  saveChoice(agent);
  showChoice(agent);
}

function describe({ choice: { think, effort } }: Agent): string {
  return `Thinking is ${think ? "on" : "off"}, and effort is ${effort ?? "left to the provider"}.`;
}

export const effortCommand: Command = {
  name: "effort",
  args: `[${[...EFFORTS, AUTO].join("|")}]`,
  summary: "Show or set how hard the model works in this session",
  duringTurn: true,
  run({ agent, args, show }) {
    const word = args.toLowerCase();
    if (word) change(agent, { effort: word === AUTO ? undefined : effortNamed(word, AUTO) });
    show(describe(agent));
  },
};

export const thinkCommand: Command = {
  name: "think",
  args: "[on|off|<effort>]",
  summary: "Show or set whether the model reasons first in this session",
  duringTurn: true,
  run({ agent, args, show }) {
    const word = args.toLowerCase();
    if (word === "on" || word === "off") change(agent, { think: word === "on" });
    else if (word) change(agent, { think: true, effort: effortNamed(word, "on, off") });
    show(describe(agent));
  },
};
