import * as z from "zod";
import { fitImage } from "../../../platform/image.ts";
import type { InputBlock } from "../../../protocol/content.ts";
import { isObject, type JsonObject } from "../../../protocol/json.ts";
import { Failure, toProblem } from "../../../protocol/problem.ts";
import type { Submission } from "../../../protocol/turn.ts";

const EXAMPLE = '{"type":"user","message":{"role":"user","content":"hi"}}';

export const jsonObject: z.ZodType<JsonObject> = z.record(z.string(), z.unknown());

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image"), source: z.object({ type: z.literal("base64"), data: z.string() }) }),
]);

const userMessage = z.object({
  uuid: z.string().optional(),
  message: z.object({
    role: z.literal("user").optional(),
    content: z.preprocess(
      (given) => (typeof given === "string" ? [{ type: "text", text: given }] : given),
      z.array(block),
    ),
  }),
  shouldQuery: z.literal(true, "Chanto cannot add a message without answering it").optional(),
});

/** Throws a `Failure` that names each field that does not fit. */
export function read<Value>(schema: z.ZodType<Value>, given: unknown, what: string): Value {
  const { data, error } = schema.safeParse(given);
  if (error) throw new Failure(`The ${what} is not valid:\n${z.prettifyError(error)}`);
  return data;
}

export function parseLine(line: string | Failure): JsonObject | Failure {
  if (line instanceof Failure) return line;
  try {
    const value: unknown = JSON.parse(line);
    return isObject(value) ? value : notAMessage("The line is not a JSON object.");
  } catch (error) {
    return notAMessage(`The line is not JSON: ${toProblem(error).message}.`);
  }
}

export function notAMessage(why: string): Failure {
  return new Failure(why, { fix: `Send one message a line, such as ${EXAMPLE}` });
}

/** `content` is empty if the message says nothing. */
export async function toSubmission(line: JsonObject): Promise<Submission> {
  const { uuid, message } = read(userMessage, line, "message");
  const blocks = message.content.filter((one) => one.type !== "text" || one.text.trim());
  return { id: uuid, content: await Promise.all(blocks.map(toBlock)), delivery: "turn" };
}

async function toBlock(given: z.output<typeof block>): Promise<InputBlock> {
  if (given.type === "text") return given;
  try {
    return (await fitImage(Buffer.from(given.source.data, "base64"))).block;
  } catch (error) {
    throw new Failure(`An image in the message cannot be read: ${toProblem(error).message}`);
  }
}
