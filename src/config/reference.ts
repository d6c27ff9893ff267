import * as z from "zod";
import { type SettingEntry, settingEntries, tableKeys } from "./shape.ts";
import { tomlKey, tomlValue } from "./toml-edit.ts";

/** "ollama | openai", "list", "number" */
export function typeName({ schema }: SettingEntry): string {
  if (schema instanceof z.ZodEnum) return schema.options.join(" | ");
  if (schema instanceof z.ZodArray) return "list";
  if (schema instanceof z.ZodRecord) return "table";
  if (schema instanceof z.ZodNumber) return "number";
  return schema instanceof z.ZodBoolean ? "true | false" : "text";
}

/** Every setting, with the keys of tables that the user names spelled out, as in `providers.<name>.base_url`. */
export function documentedSettings(): SettingEntry[] {
  return settingEntries().flatMap((entry) => {
    const { schema, path } = entry;
    const inner = schema instanceof z.ZodRecord && tableKeys(schema.valueType).length > 0;
    return inner ? [entry, ...settingEntries(schema.valueType, [...path, "<name>"])] : [entry];
  });
}

/** Valid as it stands, and changes nothing until a line is uncommented. */
export function exampleConfig(): string {
  const tables = Map.groupBy(documentedSettings(), ({ path, schema }) =>
    tomlKey(schema instanceof z.ZodRecord ? path : path.slice(0, -1)),
  );
  const sections = [...tables]
    .sort(([a], [b]) => Number(a !== "") - Number(b !== ""))
    .map(([table, entries]) => [...(table ? [`# [${table}]`] : []), ...entries.map(exampleLines)].join("\n"));
  return `## Chanto's settings. To change one, remove the "# " before it and before its [table].\n\n${sections.join("\n\n")}\n`;
}

function exampleLines(entry: SettingEntry): string {
  const { path, schema, description, fallback } = entry;
  if (schema instanceof z.ZodRecord) return `## ${description}`;
  const type = typeName(entry);
  const sample = schema instanceof z.ZodEnum ? schema.options[0] : { list: [], number: 1, "true | false": true }[type];
  const notes = [schema instanceof z.ZodEnum && type, fallback === undefined && "unset by default"].filter(Boolean);
  const note = notes.length > 0 ? ` (${notes.join("; ")})` : "";
  return `## ${description}${note}\n# ${path.at(-1)} = ${tomlValue(fallback ?? sample ?? "")}`;
}
