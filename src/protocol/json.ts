export type JsonObject = { [key: string]: unknown };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value of a JSON text, or nothing if it is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const DEEPEST = 200;

/**
 * A copy with every string changed, keys included. The lines of a diff's hunk are changed as one text, since a secret
 * can span several. What is nested deeply enough to overflow the stack becomes null.
 */
export function mapStrings<Value>(value: Value, change: (text: string) => string, depth = 0): Value {
  if (typeof value === "string") return change(value) as Value;
  if (depth > DEEPEST) return null as Value;
  const inner = (item: unknown): unknown => mapStrings(item, change, depth + 1);
  if (Array.isArray(value)) return value.map(inner) as Value;
  if (!isObject(value)) return value;
  const field = (key: string, item: unknown): unknown =>
    key === "lines" && "oldStart" in value && Array.isArray(item) && item.length > 0
      ? change(item.join("\n")).split("\n")
      : inner(item);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), field(key, item)])) as Value;
}
