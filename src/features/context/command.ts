import { currentModel } from "../../agent/attempt.ts";
import { compactionLimit } from "../../agent/compaction/room.ts";
import { showContextUse } from "../../agent/step.ts";
import { Failure } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { findCommand, slashCommands } from "../../session/dispatch.ts";
import { percent, tokenCount } from "../../view/format.ts";
import { breakdown, type Droppable, droppables } from "./parts.ts";

const BAR_COLUMNS = 20;
const ITEMS_PRINTED = 10;

export const contextCommand: Command = {
  name: "context",
  args: "[drop [n…] | skills]",
  summary: "Show what fills the context, and drop a turn or a large result",
  duringTurn: (args) => !/^drop\b/i.test(args),
  async run(context) {
    const [verb = "", ...numbers] = context.words.map((word) => word.toLowerCase());
    if (verb === "") return showContext(context);
    if (verb === "drop") return drop(context, numbers);
    const skills = verb === "skills" && findCommand(await slashCommands(context.session), "skill-doctor");
    if (!skills) throw new Failure(`/context does not take "${verb}".`, { fix: `Use /context ${this.args}.` });
    await skills.run({ ...context, args: "", words: [] });
  },
};

async function showContext({ agent, turn, show }: CommandContext): Promise<void> {
  await agent.brief();
  const window = await currentModel(turn).window();
  const parts = breakdown(agent);
  const used = parts.reduce((sum, [, tokens]) => sum + tokens, 0);
  const limit = compactionLimit(agent, window);
  const rows = [...parts, ["Free", Math.max(0, window - used)] as const].map(([part, tokens]) => [
    part,
    tokenCount(tokens),
    tokens > 0 && tokens < window / 100 ? "<1%" : percent(tokens, window),
    (part === "Free" ? "░" : "█").repeat(Math.round(BAR_COLUMNS * Math.min(1, tokens / window))) ||
      (tokens > 0 ? "▏" : ""),
  ]);
  const title = `${tokenCount(used)} of ${tokenCount(window)} tokens · ${limit ? `compacts at ${tokenCount(limit)}` : "compaction is off"}`;
  const views: View[] = [{ kind: "table", title, rows }];

  const numbered = droppables(agent).map((item, index) => ({ ...item, number: index + 1 }));
  const largest = numbered.toSorted((a, b) => b.tokens - a.tokens).slice(0, ITEMS_PRINTED);
  if (largest.length > 0) {
    views.push(
      {
        kind: "table",
        title: "Largest parts",
        rows: largest.map(({ number, label, tokens }) => [`#${number}`, label, tokenCount(tokens)]),
      },
      { kind: "text", text: "/context drop takes any of them out. The log keeps everything.", tone: "dim" },
    );
  }
  show({ kind: "group", views });
}

async function drop({ agent, turn, ask, show }: CommandContext, numbers: string[]): Promise<void> {
  const items = droppables(agent);
  if (items.length === 0) return show("There is nothing to drop.");
  if (numbers.length === 0 && !agent.runtime.attends("select")) {
    throw new Failure("Say what to drop.", { fix: "Give numbers from /context, as in /context drop 1 3." });
  }
  const options = items.map(({ label, tokens }, index) => ({
    value: String(index + 1),
    label,
    detail: `${tokenCount(tokens)} tokens`,
  }));
  const picked =
    numbers.length > 0
      ? numbers
      : (await ask({ kind: "select", title: "Drop from the context", options, multiple: true }))?.values;
  const chosen = (picked ?? []).map((number): Droppable => {
    const item = items[Number(number.replace("#", "")) - 1];
    if (!item) throw new Failure(`There is no part number ${number}.`, { fix: "/context lists them." });
    return item;
  });
  if (chosen.length === 0) return;

  const before = agent.contextTokens();
  agent.record({
    kind: "context-edit",
    blank: chosen.flatMap(({ edit }) => edit.blank),
    drop: chosen.flatMap(({ edit }) => edit.drop),
  });
  await showContextUse(turn);
  show(`Dropped about ${tokenCount(before - agent.contextTokens())} tokens.`);
}
