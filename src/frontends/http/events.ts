import * as z from "zod";
import { MODES } from "../../protocol/call.ts";

export const anyObject = z.record(z.string(), z.unknown());
export const mode = z.enum(MODES);
export const todos = z.array(
  z.object({
    content: z.string(),
    status: z.enum(["pending", "in_progress", "completed"]),
    activeForm: z.string().optional(),
  }),
);

const text = z.string();
const agent = text.optional().describe("The id of the call that started the subagent. Absent for the main agent");
const problem = { message: text, fix: text.optional() };

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  description: string,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape }).describe(description);
}

/** Each event of the HTTP API. */
export const apiEvent = z
  .discriminatedUnion("type", [
    event("text", "A piece of the reply", { text }),
    event("reasoning", "A piece of the model's reasoning", { text }),
    event("retry", "The reply starts again: forget its pieces", {
      message: text,
      attempt: z.int(),
      wait_ms: z.number(),
    }),
    event("tool_start", "A call has begun", { id: text, name: text, input: anyObject, agent }),
    event("tool_progress", "A call's latest output. Each replaces the last", { id: text, text, agent }),
    event("tool_end", "A call has ended", { id: text, output: text, is_error: z.boolean(), display: anyObject, agent }),
    event("tool_call", "Run one of the client's own tools, and respond", { id: text, name: text, input: anyObject }),
    event("permission_request", "A call waits for approval", {
      request_id: text,
      tool: text,
      label: text,
      detail: text.describe("The whole command or diff"),
      reason: text,
      input: anyObject,
      always: text.optional().describe("What allow_always would do"),
    }),
    event("question", "The session waits for an answer", {
      request_id: text,
      question: text,
      options: z.array(text),
      detail: text.optional(),
      multiple: z.boolean().optional(),
    }),
    event("request_done", "A request, question or tool_call no longer waits", { request_id: text }),
    event("usage", "What one request to the model used", {
      input_tokens: z.number(),
      output_tokens: z.number(),
      cache_creation_input_tokens: z.number(),
      cache_read_input_tokens: z.number(),
      cost_usd: z.number().nullable(),
      agent,
    }),
    event("todos", "The task list has changed", { todos }),
    event("info", "A note, or a command's output", problem),
    event("warning", "A warning", problem),
    event("error", "Something failed", problem),
    event("busy", "Work has begun, or none is left", { busy: z.boolean() }),
    event("mode", "The permission mode has changed", { mode }),
    event("compacted", "The context was summarized", {
      trigger: z.enum(["auto", "manual"]),
      tokens_before: z.number(),
    }),
    event("background_agent", "A background agent's state has changed", {
      id: text,
      name: text,
      description: text,
      state: z.enum(["waiting", "running", "failed", "stopped", "done"]),
    }),
    event("reset", "The conversation was rewound or replaced", { session_id: text }),
    event("turn_done", "A turn has ended", {
      result: text,
      output: z.unknown().describe("The answer to --json-schema, or null"),
      error: text.nullable(),
      interrupted: z.boolean(),
      total_cost_usd: z.number().describe("The whole session's"),
      price_unknown: z.boolean(),
      verified: z.boolean().optional().describe("Present when the work was to be verified"),
    }),
    event("gap", "Events were dropped before this client read them", { missed: z.int() }),
    event("closed", "The session has ended. No event follows", {}),
  ])
  .meta({ id: "Event" });

export type ApiEvent = z.output<typeof apiEvent>;
