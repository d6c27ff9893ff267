import * as z from "zod";
import { textOf, toBlocks } from "../../../protocol/content.ts";
import { apiEvent } from "../events.ts";
import { cursorOf, sinceQuery } from "../feed.ts";
import { answerForms, respond } from "../respond.ts";
import { DONE, done, type Route, route } from "../route.ts";

const send = route({
  method: "POST",
  path: "/sessions/:id/messages",
  name: "sendMessage",
  summary: "Send a prompt or a slash command. During a turn it waits for its own",
  body: z.strictObject({ text: z.string().regex(/\S/, "there is no text") }),
  status: 202,
  reply: z.object({
    started: z.literal(true).optional(),
    queued: z.literal(true).optional(),
    last_event_id: z.int().describe("The cursor for the events that follow"),
  }),
  handle({ id, body, sessions }) {
    const served = sessions.get(id);

    const reply = { [served.busy ? "queued" : "started"]: true, last_event_id: served.feed.last };
    served.submit({ content: toBlocks(body.text), delivery: "turn" });
    return reply;
  },
});

const interrupt = route({
  method: "POST",
  path: "/sessions/:id/interrupt",
  name: "interrupt",
  summary: "Stop the turn, and empty the queue",
  status: 202,
  reply: z.object({ interrupted: z.boolean(), withdrawn: z.array(z.string()).describe("The messages that never ran") }),
  async handle({ id, sessions }) {
    const { client, busy } = sessions.get(id);
    return { interrupted: busy, withdrawn: (await client.send("interrupt")).map(({ content }) => textOf(content)) };
  },
});

const events = route({
  method: "GET",
  path: "/sessions/:id/events",
  name: "followSession",
  summary: "Follow a session's events",
  query: sinceQuery,
  streams: true,
  reply: apiEvent,
  handle: ({ id, request, query, sessions }) => sessions.get(id).events(request, cursorOf(request, query)),
});

const toolResult = z.strictObject({
  id: z.string(),
  result: z.strictObject({
    content: z.union([z.string(), z.array(z.object({ type: z.literal("text"), text: z.string() }))]),
    is_error: z.boolean().default(false),
  }),
});

const answer = route({
  method: "POST",
  path: "/sessions/:id/respond",
  name: "respond",
  summary: "Answer a permission_request, a question or a tool_call",
  body: z.union([...answerForms, toolResult], "give {request_id, decision}, {request_id, answer} or {id, result}"),
  reply: done,
  async handle({ id, body, sessions }) {
    const served = sessions.get(id);
    if ("request_id" in body) await respond(served.client, body);
    else
      await served.waiting.reply(body.id, {
        content: textOf(toBlocks(body.result.content)),
        isError: body.result.is_error,
      });
    return DONE;
  },
});

export const turnRoutes: Route[] = [send, interrupt, events, answer];
