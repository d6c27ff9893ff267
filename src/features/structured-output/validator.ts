import type { Ajv } from "ajv";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";

/** Says what is wrong with a value, if anything. */
export type Validator = (value: unknown) => string | undefined;

const FAULTS_SHOWN = 20;

/** Unknown keywords and formats are annotations, as the standard has it. */
const OPTIONS = { allErrors: true, strict: false, validateFormats: false } as const;

/** A schema that names no draft is read as draft 7, as Claude Code does, unless it uses a later keyword. */
async function ajvFor(schema: JsonObject): Promise<Ajv> {
  const draft = String(
    schema.$schema ?? (/"(prefixItems|unevaluated\w+|dependentRequired)":/.test(JSON.stringify(schema)) && "2020-12"),
  );
  if (draft.includes("2020-12")) return new (await import("ajv/dist/2020.js")).Ajv2020(OPTIONS);
  if (draft.includes("2019-09")) return new (await import("ajv/dist/2019.js")).Ajv2019(OPTIONS);
  return new (await import("ajv")).Ajv(OPTIONS);
}

/** Throws a `Failure` for what is not a schema. */
export async function compileSchema(schema: JsonObject, what: string): Promise<Validator> {
  const ajv = await ajvFor(schema);
  try {
    // With `$async`, the check would return a promise, which passes for "valid".
    const validate = ajv.compile({ ...schema, $async: false });
    return (value) => {
      if (validate(value)) return undefined;
      const faults = (validate.errors ?? []).slice(0, FAULTS_SHOWN).map(({ instancePath, message, params }) => {
        const which = params.additionalProperty ?? params.allowedValues;
        return `${instancePath || "/"} ${message}${which === undefined ? "" : `: ${JSON.stringify(which)}`}`;
      });
      return faults.join("\n");
    };
  } catch (error) {
    throw new Failure(`${what} is not a valid JSON Schema: ${toProblem(error).message}`);
  }
}
