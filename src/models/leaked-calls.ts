import { isObject, type JsonObject } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/model.ts";

/** A call that a model wrote as text. */
export interface LeakedCall {
  name: string;
  /** A string where the arguments could not be read. */
  input: JsonObject | string;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `{"name": …, "arguments": …}`, or a list of them. */
export function jsonCalls(text: string): LeakedCall[] | undefined {
  const calls: LeakedCall[] = [];
  for (const value of [parsed(text)].flat()) {
    if (!isObject(value) || typeof value.name !== "string") return undefined;
    const input = value.arguments ?? value.parameters ?? value.input ?? (Object.keys(value).length === 1 && {});
    if (input === false) return undefined;
    calls.push({ name: value.name, input: isObject(input) ? input : String(input) });
  }
  return calls.length > 0 ? calls : undefined;
}

/** Qwen's form: `<function=Name><parameter=key>value</parameter></function>`. Values take their schema's type. */
export function xmlCall(text: string, tools: readonly ToolSpec[]): LeakedCall | undefined {
  const name = /^<function=([^>\n]+)>/.exec(text)?.[1]?.trim();
  if (!name) return undefined;
  if (!text.endsWith("</function>")) return { name, input: text };
  const properties = tools.find((tool) => tool.name === name)?.parameters.properties as
    | Record<string, JsonObject>
    | undefined;
  const parameters = text.matchAll(
    /<parameter=([^>\n]+)>(?:\r?\n)?([\s\S]*?)(?:\r?\n)?<\/parameter>\s*(?=<parameter=|<\/function>$)/g,
  );
  const entries = [...parameters].map(([, key = "", value = ""]) => {
    const type = properties?.[key]?.type ?? "string";
    const literal = type === "boolean" ? value.toLowerCase() : value;
    return [key, [type].flat().includes("string") ? value : (parsed(literal) ?? value)];
  });
  return entries.length === 0 && text.includes("<parameter=")
    ? { name, input: text }
    : { name, input: Object.fromEntries(entries) };
}

/** The name in a call whose JSON is broken, so that the model can be told. */
export function brokenJsonCall(text: string): LeakedCall | undefined {
  const name = /^\{\s*"name"\s*:\s*"([^"]+)"/.exec(text)?.[1];
  return name ? { name, input: text } : undefined;
}
