import * as z from "zod";
import { withTilde } from "../platform/paths.ts";
import { nearestName } from "../platform/suggest.ts";
import type { JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import type { Layer } from "./config.ts";
import { CLAUDE_MAPPINGS } from "./imports/claude.ts";
import { mergeAt, valueAt, withoutKey } from "./merge.ts";
import { type Settings, settingsSchema } from "./schema.ts";
import { schemaAt, settingEntries, tableKeys } from "./shape.ts";

interface Mistake {
  path: PropertyKey[];
  text: string;
}

/** Compiling a parser costs more than it saves on the few parses of a run. */
const ONCE = { jitless: true, reportInput: true } as const;

/** Throws a `Failure` that names the layer's origin and each wrong key. */
export function checked(layer: Layer): Layer {
  const mistakes = mistakesIn(layer);
  if (mistakes.length === 0) return layer;
  throw new Failure(mistakes.map(({ text }) => `${withTilde(layer.origin)}: ${text}`).join("\n"), {
    fix: layer.agent === "chanto" ? "chanto --example-config lists every setting." : undefined,
  });
}

/** For another agent's file: drops only what is wrong, so that one odd value does not cost it its deny rules. */
export function repaired(layer: Layer, warn: (warning: string) => void): Layer {
  // Last first, as dropping an item moves those after it.
  const values = mistakesIn(layer).reduceRight((left, { path, text }) => {
    warn(`Skipped part of ${withTilde(layer.origin)}: ${text}`);
    const index = path.findIndex((key) => typeof key === "number");
    if (index < 0) return withoutKey(left, path.map(String));
    const listPath = path.slice(0, index).map(String);
    const list = (valueAt(left, listPath) as unknown[]).toSpliced(Number(path[index]), 1);
    return mergeAt(withoutKey(left, listPath), listPath, list);
  }, layer.values);
  return { ...layer, values };
}

/** Fills in the defaults. Each layer has been checked, so only a key that none of them gives can be wrong. */
export function toSettings(merged: JsonObject): Settings {
  const { data, error } = settingsSchema.safeParse(merged, ONCE);
  if (data) return data;
  throw new Failure(
    error.issues
      .flatMap(explain)
      .map(({ text }) => `Settings: ${text}`)
      .join("\n"),
  );
}

/** Goes key by key, as parsing the whole schema would work out every default again for each layer. */
function mistakesIn({ agent, values }: Layer): Mistake[] {
  const mistakes = Object.entries(values).flatMap(([key, value]) => {
    const schema = schemaAt([key]);
    if (!schema) return [unknownKey([], key)];
    const issues = z.safeParse(schema, value, ONCE).error?.issues ?? [];
    // A key that is missing here may come from another layer.
    return issues
      .filter(({ input }) => input !== undefined)
      .flatMap((issue) => explain({ ...issue, path: [key, ...issue.path] }));
  });
  return agent === "claude" ? mistakes.map(inClaudesKeys) : mistakes;
}

/** The user has to find the key in their file. */
function inClaudesKeys({ path, text }: Mistake): Mistake {
  const mapping = CLAUDE_MAPPINGS.find(([, ours]) => `${path.join(".")}.`.startsWith(`${ours}.`));
  return { path, text: mapping ? text.replace(mapping[1], mapping[0]) : text };
}

function explain(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => unknownKey(issue.path.map(String), key));
  const options = issue.code === "invalid_value" ? issue.values.map(String) : [];
  const near = typeof issue.input === "string" ? nearestName(issue.input, options) : undefined;
  const reason =
    options.length > 0 ? `expected one of ${options.join(", ")}` : issue.message.replace(/^Invalid input: /, "");
  return [{ path: issue.path, text: `${issue.path.join(".")}: ${reason}.${near ? ` Did you mean "${near}"?` : ""}` }];
}

/** Also knows a key that is spelled right but stands under the wrong table header. */
export function unknownKey(table: string[], key: string): Mistake {
  const sibling = nearestName(key, tableKeys(schemaAt(table)));
  const elsewhere = settingEntries().find(({ path }) => path.at(-1) === key)?.path;
  const home =
    elsewhere && (elsewhere.length > 1 ? `under [${elsewhere.slice(0, -1).join(".")}]` : "above the first [table]");
  const hint = home ? ` It belongs ${home}.` : sibling ? ` Did you mean ${[...table, sibling].join(".")}?` : "";
  return { path: [...table, key], text: `there is no setting ${[...table, key].join(".")}.${hint}` };
}
