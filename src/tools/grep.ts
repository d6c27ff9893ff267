import * as z from "zod";
import { defineTool, type Tool } from "../agent/tool.ts";
import { filePath } from "./paths.ts";

const count = z.int().min(0).optional();
const flag = z.boolean().optional();

const schema = z.object({
  pattern: z.string(),
  path: z.string().optional().describe("File or folder"),
  glob: z.string().optional().describe("Only these files, such as *.{ts,tsx}"),
  type: z.string().optional().describe("Only this language, such as py"),
  output_mode: z.enum(["files_with_matches", "content", "count"]).optional(),
  "-i": flag.describe("Ignore case"),
  "-C": count.describe("Lines of context"),
  "-A": count,
  "-B": count,
  multiline: flag.describe("Let a match span lines"),
  head_limit: count,
  offset: count,
  context: count.meta({ unlisted: true }),
  "-n": flag.meta({ unlisted: true }),
  "-o": flag.meta({ unlisted: true }),
});

export type GrepInput = z.output<typeof schema>;

export const grepTool: Tool = defineTool({
  name: "Grep",
  description:
    'Search file contents for a regular expression (ripgrep syntax). Lists the files that match; output_mode "content" shows the lines. Skips what git ignores, unless path names it.',
  category: "search",
  schema,
  label: ({ pattern }) => pattern,
  access: ({ path = "." }, agent) => [{ kind: "read", path: filePath(agent, path) }],
  run: async (input, context) => (await import("./grep-run.ts")).runGrep(input, context),
});
