import * as z from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { SCOPES, TYPES } from "./places.ts";

const schema = z.object({
  action: z.enum(["save", "read", "delete", "list"]),
  name: z.string().optional(),
  scope: z.enum(SCOPES).optional(),
  type: z.enum(TYPES).optional(),
  description: z.string().optional(),
  body: z.string().optional(),
});

export type MemoryCall = z.infer<typeof schema>;

export const memoryTool: Tool = defineTool({
  name: "Memory",
  description: "Keep a lasting fact that the code doesn't show for later sessions.",
  category: "other",
  exclusive: true,
  schema,
  label: ({ action, name }) => [action, name].filter(Boolean).join(" "),
  access({ action, scope }, { settings: { memory } }) {
    const changes = action === "save" || action === "delete";
    // A user memory reaches every project, so the user sees it first.
    const asks = changes && ((scope ?? memory.scope) === "user" || !memory.auto);
    return asks ? [{ kind: "external", claimsReadOnly: false }] : [];
  },
  preview: async (input, agent) => (await import("./calls.ts")).previewCall(input, agent),
  run: async (input, { agent }) => (await import("./calls.ts")).runCall(input, agent),
});
