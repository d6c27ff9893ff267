import { currentModel } from "../../agent/attempt.ts";
import { AUTOCOMPACT, type Autocompact, compactionLimit } from "../../agent/compaction/room.ts";
import { withRetries } from "../../agent/retry.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";

const SMALLEST_LIMIT = 1000;
const MULTIPLIERS: Record<string, number> = { "": 1, k: 1e3, m: 1e6 };

const compactCommand: Command = {
  name: "compact",
  args: "[focus]",
  summary: "Replace the conversation with a summary, to free context",
  async run({ agent, turn, args, ask, show }) {
    if (!agent.context.messages.some(({ kind }) => kind === "assistant"))
      return show("There is nothing to compact yet.");
    const { compact } = await import("../../agent/compaction/compact.ts");
    const review = agent.runtime.attends("input")
      ? (initial: string) =>
          ask({ kind: "input", title: "Edit the summary, or accept it as it is", initial, multiline: true })
      : undefined;
    const compacted = await withRetries(turn, async (model) =>
      compact(turn, { trigger: "manual", model, window: await model.window(), focus: args || undefined, review }),
    );
    if (!compacted) show("Cancelled. The conversation is unchanged.");
  },
};

const autocompactCommand: Command = {
  name: "autocompact",
  args: "[<tokens>|auto|off]",
  summary: "Show or set when this session compacts by itself",
  duringTurn: true,
  async run({ agent, turn, args, show }) {
    if (args) agent.setState(AUTOCOMPACT, parseSetting(args.toLowerCase()));
    const window = await currentModel(turn).window();
    const limit = compactionLimit(agent, window);
    show(
      limit === undefined
        ? "Automatic compaction is off. Only /compact compacts."
        : `This session compacts at ${limit} tokens, ${Math.round((100 * limit) / window)}% of its window.`,
    );
  },
};

function parseSetting(text: string): Autocompact {
  if (text === "auto" || text === "off") return text;
  const [, number = "", unit = ""] = /^([\d.]+) ?([km]?)$/.exec(text.replace(/[,_]/g, "")) ?? [];
  const tokens = Math.round(Number(number) * (MULTIPLIERS[unit] ?? 1));
  if (tokens >= SMALLEST_LIMIT) return tokens;
  throw new Failure(`"${text}" is not a size to compact at.`, {
    fix: `Give at least ${SMALLEST_LIMIT} tokens, as in /autocompact 120k, or auto, or off.`,
  });
}

export const commands: Command[] = [compactCommand, autocompactCommand];
