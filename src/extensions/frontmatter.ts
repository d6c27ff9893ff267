import { isObject, type JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";

export interface Document {
  /** The frontmatter, with its keys in lower case. */
  fields: JsonObject;
  body: string;
}

const FRONTMATTER = /^\s*---[ \t]*\n(?:([\s\S]*?)\n)?---[ \t]*(?:\n|$)/;
const ONE_LINE_FIELD = /^([\w-]+:|[ \t]*-)[ \t]+(\S.*)$/gm;

/** Up to the next field. In the examples that descriptions often hold, a speaker's line is not one. */
const DESCRIPTION =
  /^(description:)[ \t]+([^\s|>].*(?:\n(?!(?!(?:user|assistant):|context:(?![ \t]*fork\b))[\w-]+:).*)*)/im;

/** Splits Markdown from its YAML frontmatter. Throws a `Failure` if that cannot be read. */
export function parseDocument(source: string): Document {
  const text = source.replace(/\r\n?/g, "\n");
  const match = FRONTMATTER.exec(text);
  if (!match) return { fields: {}, body: text.trim() };
  // Text copied from a web page has no-break spaces, which YAML does not take for spaces.
  const yaml = (match[1] ?? "").replaceAll("\u00a0", " ");
  // People leave values such as `Use when: testing` and `*.ts` unquoted, which YAML refuses.
  const quote = (field: string, key: string, value: string): string =>
    parseYaml(field.trim()) instanceof Error ? `${key} ${JSON.stringify(value.trim())}` : field;
  const quoted = (): string => yaml.replace(DESCRIPTION, quote).replace(ONE_LINE_FIELD, quote);
  let fields = parseYaml(yaml);
  if (fields instanceof Error) fields = parseYaml(quoted());
  if (fields instanceof Error) throw new Failure(`its frontmatter is not valid YAML (${fields.message})`);
  if (fields !== null && !isObject(fields)) return { fields: {}, body: text.trim() };
  return {
    fields: Object.fromEntries(Object.entries(fields ?? {}).map(([key, value]) => [key.toLowerCase(), value])),
    body: text.slice(match[0].length).trim(),
  };
}

/** The reverse of `parseDocument`. A JSON string is YAML too, and stays on one line. */
export function documentText(fields: Record<string, string>, body: string): string {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return `---\n${lines.join("")}---\n\n${body}\n`;
}

function parseYaml(text: string): unknown {
  try {
    return Bun.YAML.parse(text) ?? null;
  } catch (error) {
    return error;
  }
}

/** A field that may be a list, or one string with commas between its items. Commas inside brackets don't count. */
export function listField(value: unknown): string[] {
  if (Array.isArray(value)) return value.filter((item) => typeof item !== "object").map(String);
  const items = typeof value === "string" ? value.match(/(?:\{[^}]{0,500}\}|\([^)]{0,500}\)|[^,])+/g) : null;
  return items?.map((item) => item.trim()).filter(Boolean) ?? [];
}
