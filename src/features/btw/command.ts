import { askAside } from "../../agent/aside.ts";
import { oneLine } from "../../platform/text.ts";
import type { Select } from "../../protocol/interaction.ts";
import { Failure, problemText, toProblem } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Command, CommandContext } from "../../session/command.ts";

interface Exchange {
  question: string;
  answer: string;
}

const THREAD_LENGTH = 20;
const TITLE_COLUMNS = 100;
const CALL_COLUMNS = 500;
const STEPS: Record<string, number> = { earlier: -1, later: 1 };
/** They do nothing until there is an answer, and must not start a draft either. */
const HELD_KEYS = ["f", "x"].map((key) => ({ id: "wait", key, label: "" }));

const threadOf = (): Exchange[] => [];
const asText = ({ question, answer }: Exchange): string => `Side question: ${question}\nYour answer: ${answer}`;

export const btwCommand: Command = {
  name: "btw",
  args: "[question | fork [n] | clear]",
  summary: "Ask a side question that stays out of the conversation",
  duringTurn: true,
  async run(context) {
    const { agent, args, show } = context;
    const thread = agent.use(threadOf);
    const hasOverlay = agent.runtime.config.launch.frontend === "tui";
    const forking = /^fork(?:\s+(\d+))?$/.exec(args);
    if (forking) return fork(context, forking[1] ? thread[Number(forking[1]) - 1] : thread.at(-1));
    if (args === "clear") return clear(context);
    if (args && !(await (hasOverlay ? askInOverlay(context) : ask(context)))) return;

    const last = thread.at(-1);
    if (!last) throw new Failure("There is no side question yet.", { fix: "Ask one with /btw <question>." });
    if (hasOverlay) await browse(context);
    else show({ kind: "markdown", text: last.answer });
  },
};

async function ask({ agent, turn, args }: CommandContext): Promise<boolean> {
  const thread = agent.use(threadOf);
  const earlier = thread.slice(-THREAD_LENGTH).map(asText);
  const question = agent.redact(args);
  const running = agent.context
    .unansweredCalls()
    .map(
      ({ name, input }) => `Your call that is still under way: ${name} ${oneLine(JSON.stringify(input), CALL_COLUMNS)}`,
    );
  const answer = await askAside(
    turn,
    [...earlier, ...running, `The user has a side question, which changes nothing about your task: ${question}`].join(
      "\n\n",
    ),
  );
  thread.push({ question, answer });
  return true;
}

function overlay(title: string, view: View, actions?: Select["actions"]): Select {
  return {
    kind: "select",
    title: `btw: ${oneLine(title, TITLE_COLUMNS)}`,
    view,
    options: [],
    actions,
  };
}

/** Resolves to false if the user closed the overlay first, or the question failed. The answer still joins the thread. */
async function askInOverlay(context: CommandContext): Promise<boolean> {
  const { agent, turn, args } = context;
  const answered = new AbortController();
  const waiting = overlay(args, { kind: "text", text: "Asking the side question…", tone: "dim" }, HELD_KEYS);
  const signal = AbortSignal.any([answered.signal, turn.signal]);
  const wait = async (): Promise<void> => {
    while ((await agent.runtime.ask(waiting, signal))?.action);
  };
  const closed = wait().then(
    () => "closed" as const,
    () => "closed" as const,
  );
  const outcome = await Promise.race([closed, ask(context).then(() => "answered" as const, toProblem)]);
  answered.abort();
  if (typeof outcome === "object")
    await context.ask(overlay(args, { kind: "text", text: problemText(outcome), tone: "error" }));
  return outcome === "answered";
}

async function browse(context: CommandContext): Promise<void> {
  const thread = context.agent.use(threadOf);
  const steps = [
    { id: "earlier", key: "left", label: "earlier" },
    { id: "later", key: "right", label: "later" },
    { id: "earlier", key: "[", label: "" },
    { id: "later", key: "]", label: "" },
  ];
  const actions = [
    ...(thread.length > 1 ? steps : []),
    { id: "fork", key: "f", label: "fork an agent" },
    { id: "clear", key: "x", label: "clear" },
  ];
  for (let index = thread.length - 1; ; ) {
    const exchange = thread[index] as Exchange;
    const position = thread.length > 1 ? `${index + 1}/${thread.length} ` : "";
    const { action = "" } =
      (await context.ask(
        overlay(position + exchange.question, { kind: "markdown", text: exchange.answer }, actions),
      )) ?? {};
    if (action === "fork") return fork(context, exchange);
    if (action === "clear") return clear(context);
    const step = STEPS[action];
    if (!step) return;
    index = Math.max(0, Math.min(thread.length - 1, index + step));
  }
}

async function clear({ agent, show }: CommandContext): Promise<void> {
  agent.use(threadOf).length = 0;
  show("The side questions are cleared.");
}

async function fork({ agent, turn, show }: CommandContext, exchange?: Exchange): Promise<void> {
  if (!exchange) throw new Failure("There is no such side question to fork.", { fix: "Ask one with /btw <question>." });
  const { createSubagent } = await import("../subagents/task.ts");
  const subagent = createSubagent(turn, {
    description: oneLine(exchange.question, TITLE_COLUMNS),
    history: agent.context.settled(),
  });
  const prompt = `${asText(exchange)}\n\nFollow this up now, with your tools. Another agent carries on with the main task, so leave that alone.`;
  void subagent.run({ id: crypto.randomUUID(), prompt, background: true });
  show(`Forked into the background agent ${subagent.name}.`);
}
