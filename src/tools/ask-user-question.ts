import * as z from "zod";
import { defineTool, type Tool, type ToolContext } from "../agent/tool.ts";

const option = z.preprocess(
  (value) => (typeof value === "string" ? { label: value } : value),
  z.object({ label: z.string(), description: z.string().optional() }),
);

const question = z.object({
  question: z.string(),
  header: z.string().optional().describe("Short title"),
  options: z.array(option).min(1),
  multiSelect: z.boolean().optional(),
});

const DECIDE_ALONE =
  "Take the most sensible choice that is easy to undo, and say what you assumed. If there is none, stop and put the question in your reply.";

/** Undefined if the user dismissed the question. */
async function ask(
  asked: z.output<typeof question>,
  { agent, callId, signal }: ToolContext,
): Promise<string | undefined> {
  const options = asked.options.map(({ label, description }) => ({ value: label, label, detail: description }));
  const selection = await agent.runtime.ask(
    { kind: "select", title: asked.question, options, multiple: asked.multiSelect, freeText: true, callId },
    signal,
  );
  return selection ? [...selection.values, selection.text].filter(Boolean).join(", ") : undefined;
}

export const askUserQuestionTool: Tool = defineTool({
  name: "AskUserQuestion",
  description:
    "Ask the user to choose, when only they can decide. Give 2 to 4 options, the one you recommend first. They can also type their own answer.",
  category: "other",
  exclusive: true,
  schema: z.object({
    questions: z.array(question).min(1),
    answers: z.record(z.string(), z.string()).optional().meta({ unlisted: true }),
  }),
  label: ({ questions }) => questions.map(({ header, question }) => header || question).join(" · "),
  access: () => [],
  async run({ questions, answers: given = {} }, context) {
    const attended = context.agent.runtime.attends("select");
    const answers = new Map(Object.entries(given));
    for (const asked of questions) {
      if (answers.has(asked.question) || !attended) continue;
      const answer = await ask(asked, context);
      if (answer === undefined) break;
      if (answer) answers.set(asked.question, answer);
    }
    const lines = questions.map(({ question }) => `${question}\n→ ${answers.get(question) ?? "(no answer)"}`);
    const complete = questions.every(({ question }) => answers.has(question));
    const advice = `${attended ? "The user chose not to answer." : "Nobody is there to answer."} ${DECIDE_ALONE}`;
    return {
      content: [...lines, ...(complete ? [] : [advice])].join("\n"),
      display: {
        summary: complete ? "Answered" : "Not answered",
        view: { kind: "text", text: lines.join("\n") },
        data: { questions, answers: Object.fromEntries(answers) },
      },
    };
  },
});
