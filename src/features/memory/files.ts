import { basename, join } from "node:path";
import { MAX_EXTENSION_BYTES } from "../../config/trust.ts";
import { replaceFile } from "../../config/write.ts";
import { type Document, documentText, parseDocument } from "../../extensions/frontmatter.ts";
import { namesIn, targetStatOf } from "../../platform/disk.ts";
import { readText, Unreadable } from "../../platform/input.ts";
import { oneLine } from "../../platform/text.ts";
import { memoryFolder, type Scope, TYPES } from "./places.ts";

const INDEX = "MEMORY.md";
export const DESCRIPTION_COLUMNS = 300;

export interface Memory {
  /** Its file's name, less ".md". */
  name: string;
  scope: Scope;
  path: string;
  type: (typeof TYPES)[number];
  description: string;
  body: string;
  created?: string;
}

/** Newest first, and read only as they are asked for. */
export function* memoriesIn(scope: Scope, root: string): Generator<Memory> {
  const folder = memoryFolder(scope, root);
  const files = namesIn(folder)
    .filter((name) => /\.md$/i.test(name) && name.toLowerCase() !== INDEX.toLowerCase())
    .sort()
    .map((name) => ({ path: join(folder, name), time: targetStatOf(join(folder, name))?.mtimeMs ?? 0 }));
  for (const { path } of files.sort((a, b) => b.time - a.time)) {
    const { fields, body } = documentIn(path);
    const description = oneLine(String(fields.description ?? "") || body, DESCRIPTION_COLUMNS);
    if (!description) continue;
    const type = TYPES.find((known) => known === String(fields.type).toLowerCase()) ?? "project";
    const created = typeof fields.created === "string" ? fields.created : undefined;
    yield { name: basename(path).slice(0, -3), scope, path, type, description, body: body || description, created };
  }
}

/** A file whose frontmatter was broken by hand still counts, as plain text. One that cannot be read says why. */
function documentIn(path: string): Document {
  let text = "";
  try {
    text = readText(path, MAX_EXTENSION_BYTES);
    return parseDocument(text);
  } catch (error) {
    if (error instanceof Unreadable) return { fields: {}, body: `Not read: ${error.reason}.` };
    return { fields: {}, body: text.trim() };
  }
}

export function memoryText({ name, description, type, created, body }: Memory): string {
  const updated = new Date().toISOString();
  return documentText({ name, description, type, created: created ?? updated, updated }, body);
}

export function indexLine({ name, description, body }: Memory): string {
  return `- ${name}: ${description}${body === description ? "" : " [+]"}`;
}

export function writeIndex(scope: Scope, root: string): void {
  const lines = [...memoriesIn(scope, root)].map(indexLine);
  const text = ["<!-- Generated from the other files in this folder. Edit those. -->", ...lines, ""].join("\n");
  replaceFile(join(memoryFolder(scope, root), INDEX), text);
}
