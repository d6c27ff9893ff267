import type { Agent } from "../../agent/agent.ts";
import type { Preview, ToolOutput } from "../../agent/tool.ts";
import { Failure } from "../../protocol/problem.ts";
import { indexLine } from "./files.ts";
import { allMemories, type Draft, deleteMemory, findMemory, refuseUnfit, saveMemory } from "./store.ts";
import type { MemoryCall } from "./tool.ts";

function draftOf({ name, scope, type, description, body = description }: MemoryCall, agent: Agent): Draft {
  if (!body?.trim()) throw new Failure("There is nothing to save.", { fix: "Put the fact in body." });
  return { name, scope: scope ?? agent.settings.memory.scope, type, description, body };
}

export function previewCall(call: MemoryCall, agent: Agent): Preview {
  const scope = call.scope ?? agent.settings.memory.scope;
  const where = scope === "user" ? "for all your projects" : "for this project";
  if (call.action === "delete") {
    const { body } = findMemory(agent.runtime.config.root, call.name, scope);
    return { view: { kind: "text", text: `Forget ${where}:\n${body}` } };
  }
  const draft = draftOf(call, agent);
  refuseUnfit(agent, draft);
  const text = [`Remember ${where}:`, ...new Set([draft.description ?? [], draft.body].flat())].join("\n");
  return { view: { kind: "text", text } };
}

export function runCall(call: MemoryCall, agent: Agent): ToolOutput {
  const { root } = agent.runtime.config;
  switch (call.action) {
    case "list": {
      const lines = allMemories(root).map((memory) => `${indexLine(memory)} (${memory.scope})`);
      return { content: lines.join("\n") || "There are no memories." };
    }
    case "read":
      return { content: findMemory(root, call.name, call.scope).body };
    case "save": {
      const { name, scope, description } = saveMemory(agent, draftOf(call, agent));
      const view = { kind: "text", text: description } as const;
      return { content: `Saved the ${scope} memory ${name}.`, display: { summary: "Saved", view } };
    }
    case "delete": {
      // Only the scope that `access` named: a missing one must not reach the user's memories unasked.
      const memory = findMemory(root, call.name, call.scope ?? agent.settings.memory.scope);
      deleteMemory(root, memory);
      return { content: `Deleted the memory ${memory.name}.`, display: { summary: "Deleted" } };
    }
  }
}
