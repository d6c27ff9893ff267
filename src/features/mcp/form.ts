import type { ElicitRequestFormParams, PrimitiveSchemaDefinition } from "@modelcontextprotocol/client";
import * as z from "zod";
import type { Runtime } from "../../agent/runtime.ts";
import { oneLine } from "../../platform/text.ts";
import type { SelectOption } from "../../protocol/interaction.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";

type Value = string | number | boolean | string[];

const SKIP: SelectOption = { value: "\0skip", label: "Leave it out" };
const YES_OR_NO: SelectOption[] = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

/** Asks for each field in turn, and again until its answer is valid. Resolves to nothing if the user gives up. */
export async function fillForm(
  runtime: Runtime,
  { properties, required = [] }: ElicitRequestFormParams["requestedSchema"],
  signal: AbortSignal,
): Promise<Record<string, Value> | undefined> {
  const filled: [string, Value][] = [];
  for (const [key, field] of Object.entries(properties)) {
    const needed = required.includes(key);
    const label = oneLine(`${field.title ?? key}${field.description ? `: ${field.description}` : ""}`, 200);
    const schema = z.fromJSONSchema({ ...field, default: undefined } as z.core.JSONSchema.JSONSchema);
    for (let mistake = ""; ; ) {
      const title = `${label}${needed ? "" : " (optional)"}${mistake && ` · ${mistake}`}`;
      const value = await askField(runtime, field, title, needed, signal);
      if (value === null) return undefined;
      if (value === undefined && !needed) break;
      mistake = value === undefined ? "An answer is needed" : (schema.safeParse(value).error?.issues[0]?.message ?? "");
      if (value === undefined || mistake) continue;
      filled.push([key, value]);
      break;
    }
  }
  return Object.fromEntries(filled);
}

/** `null` is a dismissed dialog, and `undefined` a field that is left empty. */
async function askField(
  runtime: Runtime,
  field: PrimitiveSchemaDefinition,
  title: string,
  needed: boolean,
  signal: AbortSignal,
): Promise<Value | undefined | null> {
  const initial = field.default === undefined ? undefined : String(field.default);
  const multiple = field.type === "array";
  const choices = field.type === "boolean" ? YES_OR_NO : choicesOf(multiple ? field.items : field);
  if (choices.length === 0) {
    const text = await runtime.ask({ kind: "input", title, initial }, signal);
    if (!text?.trim()) return text === null ? null : undefined;
    return field.type === "string" ? text : Number(text);
  }
  const options = needed ? choices : [...choices, SKIP];
  const selection = await runtime.ask({ kind: "select", title, options, initial, multiple }, signal);
  if (!selection) return null;
  const [first] = selection.values;
  if (first === undefined || selection.values.includes(SKIP.value)) return undefined;
  return multiple ? selection.values : field.type === "boolean" ? first === "true" : first;
}

function choicesOf({ enum: values, enumNames, oneOf, anyOf }: JsonObject): SelectOption[] {
  const option = (value: unknown, label: unknown): SelectOption => ({
    value: String(value),
    label: oneLine(String(label ?? value), 200),
  });
  if (Array.isArray(values)) return values.map((value, index) => option(value, [enumNames].flat()[index]));
  return [oneOf, anyOf]
    .flat()
    .filter(isObject)
    .map((one) => option(one.const, one.title));
}
