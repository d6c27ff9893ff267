import * as z from "zod";
import { settingsSchema } from "./schema.ts";

/** One key of `config.toml`. A table whose keys the user names, such as `env`, counts as one. */
export interface SettingEntry {
  path: string[];
  description: string;
  fallback: unknown;
  /** Without its default. */
  schema: z.core.$ZodType;
}

export function settingEntries(table: z.core.$ZodType = settingsSchema, above: string[] = []): SettingEntry[] {
  return Object.entries(shapeOf(table)).flatMap(([key, declared]) => {
    const [schema, path] = [unwrapped(declared), [...above, key]];
    if (schema instanceof z.ZodObject) return settingEntries(schema, path);
    const description = (z.globalRegistry.get(declared) ?? z.globalRegistry.get(schema))?.description ?? "";
    return [{ path, description, fallback: z.safeParse(declared, undefined).data, schema }];
  });
}

export function schemaAt(path: readonly string[]): z.core.$ZodType | undefined {
  let schema: z.core.$ZodType | undefined = settingsSchema;
  for (const key of path) {
    const shape = shapeOf(schema);
    const declared: z.core.$ZodType | undefined =
      schema instanceof z.ZodRecord ? schema.valueType : Object.hasOwn(shape, key) ? shape[key] : undefined;
    schema = declared && unwrapped(declared);
  }
  return schema;
}

export function tableKeys(table: z.core.$ZodType | undefined): string[] {
  return Object.keys(shapeOf(table));
}

function shapeOf(schema: z.core.$ZodType | undefined): z.core.$ZodShape {
  return schema instanceof z.ZodObject ? schema.shape : {};
}

function unwrapped(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodPipe) return unwrapped(schema.in);
  const wraps = schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional;
  return wraps ? unwrapped(schema.unwrap()) : schema;
}
