import type { Agent } from "../../agent/agent.ts";
import { askAside } from "../../agent/aside.ts";
import { Turn } from "../../agent/turn.ts";
import { oneLine } from "../../platform/text.ts";
import { sideRequests } from "./side.ts";

const QUESTION =
  "Guess what the user will type next. Reply with only that message, in their voice, in at most twelve words. " +
  "If nothing is likely, reply NONE.";
const LONGEST = 120;

/** A failure only means that there is no suggestion. */
export async function suggest(agent: Agent): Promise<void> {
  const turn = new Turn(agent);
  agent.use(sideRequests).suggesting = turn;
  const text = (await askAside(turn, QUESTION).catch(() => "")).replace(/^["“](.*)["”]$/, "$1");
  // Tab and enter must never run a command or attach a file that the model chose.
  const usable = text === oneLine(text, LONGEST) && !/^($|NONE\b|[!/#&])|@/.test(text);
  if (usable && !turn.signal.aborted) agent.runtime.setStatus({ suggestion: text });
}
