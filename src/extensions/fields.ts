import { isObject, type JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import { listField } from "./frontmatter.ts";

const SWITCHES: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

const plain = (key: string): string => key.toLowerCase().replace(/[-_]/g, "");

/** Reads a definition's fields, however their names are spelled. A wrong value throws a `Failure` that names it. */
export class Fields {
  private readonly values: Map<string, unknown>;

  constructor(given: JsonObject) {
    this.values = new Map(Object.entries(given).map(([key, value]) => [plain(key), value ?? undefined]));
  }

  raw(key: string): unknown {
    return this.values.get(plain(key));
  }

  text(key: string): string | undefined {
    const value = this.raw(key);
    if (isObject(value)) throw new Failure(`${key} must be text`);
    // YAML reads `argument-hint: [file]` as a list.
    if (Array.isArray(value)) return `[${listField(value).join(", ")}]`;
    return String(value ?? "").trim() || undefined;
  }

  required(key: string): string {
    const text = this.text(key);
    if (!text) throw new Failure(`it has no ${key}`);
    return text;
  }

  flag(key: string): boolean | undefined {
    const word = this.oneOf(key, Object.keys(SWITCHES));
    return word === undefined ? undefined : SWITCHES[word];
  }

  oneOf<Choice extends string>(key: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.text(key);
    const choice = choices.find((one) => one.toLowerCase() === text?.toLowerCase());
    if (text && !choice) throw new Failure(`${key} is "${text}", but must be one of ${choices.join(", ")}`);
    return choice;
  }

  count(key: string): number | undefined {
    const text = this.text(key);
    if (text && !/^[1-9]\d*$/.test(text)) throw new Failure(`${key} must be a whole number above 0`);
    return text ? Number(text) : undefined;
  }

  /** Names or permission rules: a list, or text with commas or spaces between them. */
  words(key: string): string[] | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    if (![value].flat().every((item) => typeof item === "string")) throw new Failure(`${key} must be a list of names`);
    return listField(value).flatMap((item) => item.match(/(?:\(.*?\)(?=\s|$)|\S)+/g) ?? []);
  }

  table(key: string): JsonObject | undefined {
    const value = this.raw(key);
    if (value !== undefined && !isObject(value)) throw new Failure(`${key} must be a table`);
    return value;
  }

  /** Nothing stands for the session's own. */
  model(): string | undefined {
    const model = this.text("model");
    return model?.toLowerCase() === "inherit" ? undefined : model;
  }
}
