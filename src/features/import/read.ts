import { targetStatOf } from "../../platform/disk.ts";
import { isObject, jsonIn } from "../../protocol/json.ts";
import { PORTABLE_FORMAT, PORTABLE_VERSION, type Portable } from "../../protocol/portable.ts";
import { Failure } from "../../protocol/problem.ts";
import { fromClaude } from "./claude/convert.ts";
import { parseRows } from "./claude/rows.ts";
import { embedded } from "./embedded.ts";
import { portableSchema } from "./schema.ts";

const MAX_MEGABYTES = 500;
const WHAT_FITS = "Chanto imports a page that `chanto share` wrote, the JSON in it, or a Claude Code transcript.";

/** Reads a transcript in any of the formats, which it tells by content. */
export async function readTranscript(path: string, warn: (message: string) => void): Promise<Portable> {
  const refusal = (cause: string, fix = WHAT_FITS): Failure => new Failure(`Can't import ${path}: ${cause}.`, { fix });
  const stat = targetStatOf(path);
  if (!stat?.isFile()) throw refusal(stat ? "it is not a file" : "there is no such file");
  if (stat.size > MAX_MEGABYTES * 1e6)
    throw refusal(`it is over ${MAX_MEGABYTES} MB`, "Ask for a page that was shared with --no-tool-output.");

  const text = (await Bun.file(path).text()).trim();
  const isPage = text.startsWith("<");
  const json = jsonIn((isPage ? embedded(text) : text) ?? "");
  if (isObject(json) && json.format === PORTABLE_FORMAT) {
    if (Number(json.version) > PORTABLE_VERSION) throw refusal("a newer Chanto wrote it", "Upgrade Chanto.");
    const parsed = portableSchema.safeParse(json);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    throw refusal(`${issue?.path.join(".")} is not valid (${issue?.message})`);
  }
  const { rows, unreadable } = parseRows(isPage ? "" : text);
  const portable = fromClaude(rows);
  if (portable.entries.length === 0) throw refusal("no conversation was found in it, or it is cut short");
  if (unreadable.length > 0)
    warn(`${path} has lines that could not be read and are left out: ${unreadable.slice(0, 10).join(", ")}.`);
  return portable;
}
