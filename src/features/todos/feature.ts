import type { Feature } from "../../session/feature.ts";
import { todoLines, todosOf } from "../../tools/todo-write.ts";

export const todosFeature: Feature = {
  enter({ agent }) {
    agent.runtime.setStatus({ todos: todosOf(agent) });
  },

  carryOver(agent) {
    const todos = todosOf(agent);
    return todos.length > 0 ? `Your TodoWrite list ([x] completed, [>] in progress):\n${todoLines(todos)}` : undefined;
  },

  commands: async () => [
    {
      name: "todos",
      summary: "Show the agent's checklist",
      duringTurn: true,
      run: ({ agent, show }) => show(todoLines(todosOf(agent)) || "No todos yet."),
    },
  ],
};
