import type { ToolContext, ToolOutput } from "../agent/tool.ts";
import { plural } from "../platform/text.ts";
import {
  countMatches,
  type FoundLine,
  filesInScope,
  matchingFiles,
  matchingLines,
  type Search,
} from "../workspace/files/grep.ts";
import type { GrepInput } from "./grep.ts";
import { Listing, protectedNote } from "./listing.ts";
import { filePath, modelPath } from "./paths.ts";

const DEFAULT_LINES = 250;

export async function runGrep(input: GrepInput, { agent, maxBytes, signal }: ToolContext): Promise<ToolOutput> {
  const { pattern, glob, type, multiline, head_limit = DEFAULT_LINES, offset } = input;
  const around = input["-C"] ?? input.context;
  const lineOptions = { before: input["-B"] ?? around, after: input["-A"] ?? around, onlyMatching: input["-o"] };
  const hasContext = Boolean(lineOptions.before || lineOptions.after);
  const mode = input.output_mode ?? (hasContext || input["-o"] ? "content" : "files_with_matches");
  const path = filePath(agent, input.path ?? ".");
  const search: Search = { path, pattern, glob, type, multiline, ignoreCase: input["-i"], signal };

  // Protected files are counted whether they match or not. Otherwise the count would give their content away.
  const [matching, scope] = await Promise.all([matchingFiles(search), filesInScope(search)]);
  const notes = protectedNote(scope.paths.filter((file) => agent.hides(file)).length, scope.truncated);
  const files = matching.filter((file) => !agent.hides(file));

  const page = new Listing(maxBytes, head_limit || Infinity, offset);
  let numMatches = 0;
  if (mode === "files_with_matches") files.every((file) => page.add(() => modelPath(agent, file)));
  else if (mode === "count") {
    await countMatches(search, files, (file, count) => {
      numMatches += count;
      return page.add(() => `${modelPath(agent, file)}:${count}`);
    });
    if (files.length > 1 && !page.full) notes.unshift(`[${plural(numMatches, "matching line")} in all.]`);
  } else {
    let last: FoundLine | undefined;
    await matchingLines(search, files, lineOptions, (found) => {
      const apart = hasContext && page.lines.length > 0 && (last?.path !== found.path || last.line + 1 !== found.line);
      last = found;
      const fields = (): unknown[] => [
        modelPath(agent, found.path),
        ...(input["-n"] === false ? [] : [found.line]),
        found.text(),
      ];
      return page.add(() => (apart ? "--\n" : "") + fields().join(found.matches ? ":" : "-"));
    });
  }

  if (page.full) notes.unshift(`[Files that match: ${files.length}.]`);
  const listsFiles = mode === "files_with_matches";
  return {
    content: page.text(files.length > 0 ? "Only binary data matches." : "No matches.", notes),
    display: {
      summary: files.length > 0 ? plural(files.length, "file") : "No matches",
      data: {
        mode,
        numFiles: files.length,
        filenames: listsFiles ? page.lines : [],
        ...(listsFiles ? {} : { content: page.lines.join("\n"), numLines: page.lines.length }),
        ...(mode === "count" && !page.full ? { numMatches } : {}),
      },
    },
  };
}
