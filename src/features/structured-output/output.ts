import * as z from "zod";
import type { Tool } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { compileSchema } from "./validator.ts";

const NAME = "StructuredOutput";
const MAX_INVALID_CALLS = 5;

export interface StructuredOutput {
  tool: Tool;
  /** Throws once the model has used up its tries. */
  checkTries(turn: Turn): void;
  /** The model has stopped without an answer: reminds it once, and then fails the turn. */
  insist(turn: Turn): string;
}

export async function structuredOutput(schema: JsonObject): Promise<StructuredOutput> {
  const validate = await compileSchema(schema, "--json-schema");
  if (![schema.type ?? "object"].flat().includes("object"))
    throw new Failure("--json-schema must describe an object, since the answer is a tool's input.", {
      fix: 'Wrap it: {"type":"object","properties":{"items":…},"required":["items"]}',
    });
  const faults = new WeakMap<Turn, string[]>();
  const reminded = new WeakSet<Turn>();

  const tool: Tool = {
    name: NAME,
    description: "Give your final answer. Call this once, when the work is done: it ends your turn.",
    category: "other",
    exact: true,
    exclusive: true,
    schema: z.looseObject({}),
    parameters: { ...schema, type: "object" },
    label: () => "",
    access: () => [],
    async run(input, { turn }) {
      const fault = validate(input);
      if (fault !== undefined) {
        faults.getOrInsert(turn, []).push(fault);
        throw new Failure(`The answer does not fit the schema:\n${fault}`, { fix: "Correct it and call again." });
      }
      Object.assign(turn, { structured: input, text: JSON.stringify(input), finished: true });
      return { content: "The answer was accepted." };
    },
  };

  return {
    tool,
    checkTries(turn) {
      const seen = faults.get(turn) ?? [];
      if (turn.finished || seen.length < MAX_INVALID_CALLS) return;
      throw new Failure(`The model gave no answer that fits --json-schema in ${seen.length} tries:\n${seen.at(-1)}`, {
        code: "invalid-structured-output",
      });
    },
    insist(turn) {
      if (reminded.has(turn))
        throw new Failure(`The model never called ${NAME}, so there is no answer that fits --json-schema.`, {
          code: "no-structured-output",
        });
      reminded.add(turn);
      return `Your answer only counts as a call to ${NAME}. Make that call now.`;
    },
  };
}
