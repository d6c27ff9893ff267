import type { Agent } from "../agent/agent.ts";
import { defineTool, type Tool } from "../agent/tool.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Draft, Outcome } from "./draft.ts";
import { filePath, projectPath } from "./paths.ts";

export interface Editor<Input> extends Pick<Tool<Input>, "name" | "aliases" | "description" | "schema" | "listed"> {
  /** Every file that the call would change. */
  paths(input: Input): string[];
  /** Makes the change on a draft, and returns how to describe it as Claude Code's `tool_use_result`. */
  plan(input: Input, draft: Draft): Promise<(outcome: Outcome) => JsonObject>;
}

/** A tool that changes files. All of them share the checks, the preview and the writing. */
export function defineEditor<Input extends JsonObject>({ paths, plan, ...tool }: Editor<Input>): Tool {
  const newDraft = async (agent: Agent): Promise<Draft> => new (await import("./draft.ts")).Draft(agent);
  return defineTool<Input>({
    ...tool,
    category: "edit",
    label: (input, agent) =>
      paths(input)
        .map((path) => projectPath(agent, path))
        .join(", "),
    access: (input, agent) => paths(input).map((path) => ({ kind: "write", path: filePath(agent, path) })),
    async preview(input, agent) {
      const draft = await newDraft(agent);
      await plan(input, draft);
      return draft.preview();
    },
    async run(input, { agent, amended }) {
      const draft = await newDraft(agent);
      return draft.commit(await plan(input, draft), amended);
    },
  });
}
