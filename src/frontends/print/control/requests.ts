import * as z from "zod";
import { MODES } from "../../../protocol/call.ts";
import type { Client } from "../../../protocol/client.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import { Failure } from "../../../protocol/problem.ts";
import { initializeReply } from "./initialize.ts";
import { jsonObject, read } from "./messages.ts";
import type { Prompts } from "./prompts.ts";

export interface Driven {
  client: Client;
  prompts: Prompts;
  /** The model that the session started with. */
  firstModel?: string;
}

interface Handler {
  /** Answered at once, even during start-up. The others take their place in line with the prompts. */
  urgent?: boolean;
  run(driven: Driven, request: JsonObject): JsonObject | Promise<JsonObject>;
}

function handler<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (driven: Driven, request: z.output<z.ZodObject<Shape>>) => JsonObject | Promise<JsonObject>,
  urgent?: boolean,
): Handler {
  return {
    urgent,
    run: (driven, request) => run(driven, read(z.object(shape), request, `${request.subtype} request`)),
  };
}

const HANDLERS: Record<string, Handler> = {
  initialize: handler({}, ({ client }) => initializeReply(client)),

  interrupt: handler(
    { cancel_queued: z.boolean().optional() },
    ({ prompts }, { cancel_queued }) => {
      const cancelled = cancel_queued ? prompts.withdraw() : undefined;
      prompts.interrupt();
      return { still_queued: prompts.queued, cancelled };
    },
    true,
  ),

  set_model: handler({ model: z.string().nullish() }, async ({ client, firstModel }, { model }) => {
    const wanted = model && model !== "default" ? model : firstModel;
    if (!wanted) throw new Failure("There is no default model to go back to.");
    const { problem } = await client.send("command", { name: "model", words: ["--session", wanted] });
    if (problem) throw new Failure(problem.message, problem);
    return { model: (await client.snapshot()).status.model?.name };
  }),

  set_permission_mode: handler({ mode: z.enum([...MODES, "manual"]) }, async ({ client }, { mode }) => ({
    mode: await client.send("setMode", { mode: mode === "manual" ? "default" : mode }),
  })),

  rewind_files: handler(
    { user_message_id: z.string(), dry_run: z.boolean().optional() },
    async ({ client }, { user_message_id: promptId, dry_run: dryRun = false }) => {
      try {
        const { paths, added, removed } = await client.send("rewindFiles", { promptId, dryRun });
        return { canRewind: true, filesChanged: paths, insertions: added, deletions: removed };
      } catch (error) {
        // A dry run asks whether it can be done, so "no" is an answer.
        if (dryRun && error instanceof Failure) return { canRewind: false, error: error.message };
        throw error;
      }
    },
  ),

  mcp_status: handler({}, async ({ client }) => ({ mcpServers: (await client.snapshot()).status.mcpServers })),

  mcp_message: handler(
    { server_name: z.string(), message: jsonObject },
    async ({ client }, { server_name: server, message }) => {
      await client.send("mcpMessage", { server, message });
      return {};
    },
    true,
  ),
};

export function handlerFor(subtype: unknown): Handler {
  const found = typeof subtype === "string" && Object.hasOwn(HANDLERS, subtype) ? HANDLERS[subtype] : undefined;
  if (found) return found;
  throw new Failure(`Chanto does not support the control request ${JSON.stringify(subtype ?? null)}.`, {
    fix: `It supports ${Object.keys(HANDLERS).join(", ")}.`,
  });
}
