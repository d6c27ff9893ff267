import * as z from "zod";
import { defineTool } from "../../agent/tool.ts";
import { filePath, projectPath } from "../../tools/paths.ts";

export const diagnosticsTool = defineTool({
  name: "Diagnostics",
  aliases: ["mcp__ide__getDiagnostics"],
  description: "Lists the errors and warnings that the user's editor shows, for one file or the whole project.",
  category: "search",
  schema: z.object({ file_path: z.string().optional() }),
  label: ({ file_path }, agent) => (file_path ? projectPath(agent, file_path) : "project"),
  access: ({ file_path }, agent) => (file_path ? [{ kind: "read", path: filePath(agent, file_path) }] : []),
  run: async ({ file_path }, context) =>
    (await import("./diagnostics.ts")).listDiagnostics(context, file_path && filePath(context.agent, file_path)),
});
