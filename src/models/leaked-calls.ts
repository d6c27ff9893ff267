import { isObject, type JsonObject, jsonIn } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/model.ts";

/** A call that a model wrote as text. */
export interface LeakedCall {
  name: string;
  /** A string where the arguments could not be read. */
  input: JsonObject | string;
}

/** `{"name": …, "arguments": …}`, or a list of them. */
function jsonCalls(text: string): LeakedCall[] | undefined {
  const calls: LeakedCall[] = [];
  for (const value of [jsonIn(text)].flat()) {
    if (!isObject(value) || typeof value.name !== "string") return undefined;
    const input = value.arguments ?? value.parameters ?? value.input ?? (Object.keys(value).length === 1 && {});
    if (input === false) return undefined;
    calls.push({ name: value.name, input: isObject(input) ? input : String(input) });
  }
  return calls.length > 0 ? calls : undefined;
}

/** Qwen's form: `<function=Name><parameter=key>value</parameter></function>`. Values take their schema's type. */
function xmlCall(text: string, tools: readonly ToolSpec[]): LeakedCall | undefined {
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
    return [key, [type].flat().includes("string") ? value : (jsonIn(literal) ?? value)];
  });
  return entries.length === 0 && text.includes("<parameter=")
    ? { name, input: text }
    : { name, input: Object.fromEntries(entries) };
}

/** A call whose JSON is broken still has a name, so that the model can be told. */
function brokenCalls(text: string): LeakedCall[] {
  const name = /^\{\s*"name"\s*:\s*"([^"]+)"/.exec(text)?.[1];
  return name ? [{ name, input: text }] : [];
}

/** The calls in a reply that is only JSON. With no tag to show the intent, each must name a real tool. */
export function bareCalls(text: string, tools: readonly ToolSpec[]): LeakedCall[] {
  const calls = jsonCalls(text) ?? (/[}\]]$/.test(text) ? [] : brokenCalls(text));
  return calls.every(({ name }) => tools.some((tool) => tool.name === name)) ? calls : [];
}

/** The calls in text that starts with a call's tag. Nothing if it is not whole and, unless `last`, more may follow. */
export function taggedCalls(text: string, tools: readonly ToolSpec[], last: boolean): LeakedCall[] | undefined {
  const inner = text.replace(/^<tool_call>|<\/tool_call>$/g, "").trim();
  if (!inner.startsWith("<function=")) return jsonCalls(inner) ?? (last ? brokenCalls(inner) : undefined);
  if (!last && !/(<\/parameter>|^<function=[^>]*>)\s*<\/function>$/.test(inner)) return undefined;
  const call = xmlCall(inner, tools);
  return call ? [call] : [];
}
