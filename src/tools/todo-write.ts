import * as z from "zod";
import type { Agent } from "../agent/agent.ts";
import { defineTool, type Tool } from "../agent/tool.ts";
import type { Todo } from "../protocol/call.ts";
import { MAIN_AGENT } from "../protocol/event.ts";
import { Failure } from "../protocol/problem.ts";

const STATE_KEY = "todos";
const MARKS = { pending: "[ ]", in_progress: "[>]", completed: "[x]" };

export function todosOf(agent: Agent): Todo[] {
  return agent.state<Todo[]>(STATE_KEY) ?? [];
}

export function todoLines(todos: readonly Todo[]): string {
  return todos.map(({ status, content }) => `${MARKS[status]} ${content}`).join("\n");
}

function progressOf(todos: readonly Todo[]): string {
  return `${todos.filter(({ status }) => status === "completed").length} of ${todos.length} done`;
}

/** Lets hooks refuse a new or finished item. */
async function announceChanges(agent: Agent, before: Todo[], after: Todo[]): Promise<void> {
  const statusBefore = new Map(before.map(({ content, status }) => [content, status]));
  for (const [index, { content, status }] of after.entries()) {
    const was = statusBefore.get(content);
    const data = { task_id: `${index + 1}`, task_subject: content };
    const objection =
      (was === undefined ? await agent.announce("TaskCreated", data) : undefined) ??
      (status === "completed" && was !== status ? await agent.announce("TaskCompleted", data) : undefined);
    if (objection === undefined) continue;
    throw new Failure(`The list was not changed, because of "${content}": ${objection}`, {
      fix: "Deal with that, then send the list again.",
    });
  }
}

export const todoWriteTool: Tool = defineTool({
  name: "TodoWrite",
  description:
    "Keep a checklist that the user can see, for work of three or more steps. Send the whole list each time. Keep one item in_progress, and mark it completed as soon as it is done, never before.",
  category: "todo",
  exclusive: true,
  schema: z.object({
    todos: z.array(
      z.object({
        content: z.string().min(1),
        status: z.enum(["pending", "in_progress", "completed"]),
        activeForm: z.string().optional().describe('Shown while in progress: "Running tests"'),
      }),
    ),
  }),
  label: ({ todos }) => progressOf(todos),
  access: () => [],
  async run({ todos }, { agent }) {
    const oldTodos = todosOf(agent);
    const newTodos = todos.map(({ content, status, activeForm }) => ({
      content: agent.redact(content),
      status,
      ...(activeForm ? { activeForm: agent.redact(activeForm) } : {}),
    }));
    await announceChanges(agent, oldTodos, newTodos);
    agent.setState(STATE_KEY, newTodos);
    if (agent.id === MAIN_AGENT) agent.runtime.setStatus({ todos: newTodos });
    return {
      content: `Saved: ${progressOf(newTodos)}.`,
      display: { view: { kind: "text", text: todoLines(newTodos) }, data: { oldTodos, newTodos } },
    };
  },
});
