import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { defineTool, type Tool } from "../agent/tool.ts";
import { plural } from "../platform/text.ts";
import { requireFolder } from "../workspace/files/disk.ts";
import { Listing, protectedNote } from "./listing.ts";
import { filePath, projectPath } from "./paths.ts";

const MAX_NAMES = 500;

export const lsTool: Tool = defineTool({
  name: "Ls",
  description: "List what is directly in a folder. Folders end in /.",
  category: "search",
  schema: z.object({ path: z.string().optional(), offset: z.int().min(0).optional() }),
  // Glob and Bash cover it, so it costs prompt space only where it is asked for by name.
  listed: (agent) => agent.runtime.config.launch.tools !== undefined,
  label: ({ path = "." }, agent) => projectPath(agent, path),
  access: ({ path = "." }, agent) => [{ kind: "read", path: filePath(agent, path) }],
  async run({ path = ".", offset }, { agent, maxBytes }) {
    const folder = filePath(agent, path);
    requireFolder(folder);
    const entries = readdirSync(folder, { withFileTypes: true });
    const names = entries
      .filter(({ name }) => !agent.hides(join(folder, name)))
      .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
      .sort();
    const page = new Listing(maxBytes, MAX_NAMES, offset);
    names.every((name) => page.add(() => name));
    return {
      content: page.text("Nothing to list.", protectedNote(entries.length - names.length)),
      display: { summary: plural(names.length, "item") },
    };
  },
});
