import * as z from "zod";
import type { Agent } from "../agent/agent.ts";
import { defineTool, type Tool, type ToolOutput } from "../agent/tool.ts";
import { type ReadOptions, readFile } from "../workspace/files/read.ts";
import { filePath, projectPath } from "./paths.ts";
import { markSeen } from "./seen-files.ts";

/** A file as Read gives it, which also lets the model edit it. Checks no permission. Throws a `Failure`. */
export async function readForModel(agent: Agent, path: string, options: ReadOptions): Promise<ToolOutput> {
  const file = filePath(agent, path);
  const { content, summary, data, fingerprint } = await readFile(file, options);
  const seen = fingerprint ? markSeen(agent, file, fingerprint) : undefined;
  return { content, display: { summary, data: { ...data, seen } } };
}

export const readTool: Tool = defineTool({
  name: "Read",
  description: "Read a text file (as numbered lines), image, PDF or notebook. Long files come in parts.",
  category: "read",
  schema: z.object({
    file_path: z.string(),
    offset: z.int().min(0).optional().describe("First line, from 1"),
    limit: z.int().min(0).optional().describe("Line count"),
    pages: z.string().optional().describe("PDF pages: 1-5"),
  }),
  label: ({ file_path }, agent) => projectPath(agent, file_path),
  access: ({ file_path }, agent) => [{ kind: "read", path: filePath(agent, file_path) }],
  run: ({ file_path, ...range }, { agent, maxBytes, signal }) =>
    readForModel(agent, file_path, { ...range, maxBytes, signal }),
});
