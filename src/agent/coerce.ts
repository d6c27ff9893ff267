import { isObject, type JsonObject } from "../protocol/json.ts";

/** Mends the type slips that models make, such as "5" for 5. What cannot be mended is left for validation. */
export function coerce(value: unknown, schema: unknown): unknown {
  if (!isObject(schema) || typeof schema.type !== "string") return value;
  if (schema.type === "string") {
    return typeof value === "string" || value === null ? value : JSON.stringify(value, null, 2);
  }
  const parsed = typeof value === "string" ? parseOr(value, schema.type) : value;
  if (Array.isArray(parsed)) return parsed.map((item) => coerce(item, schema.items));
  return isObject(parsed) ? coerceFields(parsed, schema) : parsed;
}

export function coerceFields(input: JsonObject, schema: JsonObject): JsonObject {
  const properties = isObject(schema.properties) ? schema.properties : {};
  const takesNull = (name: string): boolean => {
    const property = properties[name];
    return !isObject(property) || typeof property.type !== "string" || property.type === "null";
  };
  return Object.fromEntries(
    Object.entries(input)
      .filter(([name, value]) => value !== null || takesNull(name))
      .map(([name, value]) => [name, coerce(value, properties[name])]),
  );
}

function parseOr(text: string, type: string): unknown {
  try {
    return JSON.parse(type === "boolean" ? text.toLowerCase() : text);
  } catch {
    return text;
  }
}
