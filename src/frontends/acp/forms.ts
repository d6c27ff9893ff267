import type { ElicitationPropertySchema, ElicitationSchema } from "@agentclientprotocol/sdk";
import { CreateElicitationResponse } from "@agentclientprotocol/sdk";
import type { Answer, Input, Select } from "../../protocol/interaction.ts";

export function formFor(question: Select | Input): { message: string; requestedSchema: ElicitationSchema } {
  const message = question.title;
  if (question.kind === "input") {
    const text = { type: "string", title: "Answer", default: question.initial } as const;
    return { message, requestedSchema: { type: "object", properties: { text } } };
  }
  const { options, multiple, freeText, initial } = question;
  const offered = options.map(({ value, label, detail }) => ({ const: value, title: label, description: detail }));
  const preset = options.find(({ value }) => value === initial)?.value;
  const properties: Record<string, ElicitationPropertySchema> = {
    choice: multiple
      ? { type: "array", title: "Choices", items: { anyOf: offered } }
      : { type: "string", title: "Choice", oneOf: offered, default: preset },
  };
  if (freeText) properties.text = { type: "string", title: "Your own answer" };
  return { message, requestedSchema: { type: "object", properties, required: freeText || multiple ? [] : ["choice"] } };
}

/** A form that was declined, or that holds nothing that was offered, is a dismissed dialog. */
export function readForm(question: Select | Input, response: CreateElicitationResponse): Answer {
  if (!CreateElicitationResponse.isAccept(response)) return null;
  const { choice, text: typed } = response.content ?? {};
  const text = typeof typed === "string" ? typed : "";
  if (question.kind === "input") return text;
  const chosen = new Set<unknown>([choice].flat());
  const values = question.options.flatMap(({ value }) => (chosen.has(value) ? value : []));
  const own = question.freeText && text ? text : undefined;
  return values.length > 0 || own || question.multiple ? { values, text: own } : null;
}
