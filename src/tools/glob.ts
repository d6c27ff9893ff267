import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Agent } from "../agent/agent.ts";
import { defineTool, type Tool } from "../agent/tool.ts";
import { resolvePath } from "../platform/paths.ts";
import { WINDOWS } from "../platform/system.ts";
import { plural } from "../platform/text.ts";
import { withSlashes } from "../platform/windows/paths.ts";
import { requireFolder } from "../workspace/files/disk.ts";
import { Listing, protectedNote } from "./listing.ts";
import { filePath, modelPath } from "./paths.ts";

const MAX_FILES = 300;

/** The folders that a pattern starts with are where to look, and what needs permission. The rest is matched. */
function split(agent: Agent, written: string, path = "."): { folder: string; glob: string } {
  const pattern = WINDOWS ? withSlashes(written) : written;
  const [fixed = ""] = /^[^*?[{(!\\]*\//.exec(pattern) ?? [];
  const glob = pattern.includes("/") ? pattern.slice(fixed.length) || "**" : `**/${pattern}`;
  return { folder: filePath(agent, resolvePath(filePath(agent, path), fixed)), glob };
}

export const globTool: Tool = defineTool({
  name: "Glob",
  description:
    "Find files by name, such as src/**/*.ts. A pattern without / matches at any depth. Skips what git ignores, unless path is inside it.",
  category: "search",
  schema: z.object({
    pattern: z.string().min(1),
    path: z.string().optional().describe("Folder to search"),
    offset: z.int().min(0).optional(),
  }),
  label: ({ pattern }) => pattern,
  access: ({ pattern, path }, agent) => [{ kind: "read", path: split(agent, pattern, path).folder }],
  async run({ pattern, path, offset }, { agent, maxBytes, signal }) {
    const started = performance.now();
    requireFolder(filePath(agent, path ?? "."));
    const { folder, glob } = split(agent, pattern, path);
    const { globFiles } = await import("../workspace/files/list.ts");
    const { files, truncated } = existsSync(folder)
      ? await globFiles(folder, glob, signal)
      : { files: [], truncated: false };

    const page = new Listing(maxBytes, MAX_FILES, offset);
    let hidden = 0;
    for (const file of files) {
      const absolute = join(folder, file);
      if (agent.hides(absolute)) hidden++;
      else if (!page.add(() => modelPath(agent, absolute))) break;
    }
    const { lines: filenames, full } = page;
    const notes = [
      ...(full ? [`[${truncated ? "Over " : ""}${files.length} files match.]`] : []),
      ...protectedNote(hidden, full),
    ];
    const durationMs = Math.round(performance.now() - started);
    return {
      content: page.text("No files match. Files that git ignores are skipped.", notes),
      display: {
        summary: plural(files.length - hidden, "file"),
        data: { durationMs, numFiles: filenames.length, filenames, truncated: full },
      },
    };
  },
});
