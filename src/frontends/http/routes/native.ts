import * as z from "zod";
import { fitImage } from "../../../platform/image.ts";
import type { Params, RequestName } from "../../../protocol/client.ts";
import type { InputBlock } from "../../../protocol/content.ts";
import type { Answers } from "../../../protocol/interaction.ts";
import { toProblem } from "../../../protocol/problem.ts";
import { anyObject, mode } from "../events.ts";
import { cursorOf, sinceQuery } from "../feed.ts";
import { waitingFor } from "../respond.ts";
import { Refusal, type Route, read, route } from "../route.ts";

const text = z.string();
const none = z.tuple([]);
const withId = z.tuple([z.object({ id: text })]);
const typed = z.tuple([z.object({ query: text })]);

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text }),
  z.object({
    type: z.literal("image"),
    mediaType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
    data: z.base64(),
  }),
]);
const submission = z.object({
  content: z.array(block).min(1),
  shown: text.optional(),
  delivery: z.enum(["step", "turn", "now"]).optional(),
  literal: z.boolean().optional(),
});

/** The requests that a client in a browser may send, with their parameters. */
const REQUESTS = {
  submit: z.tuple([submission]),
  answer: z.tuple([z.object({ id: text, answer: z.any() })]),
  interrupt: none,
  withdraw: none,
  retryNow: none,
  commands: none,
  tools: none,
  setMode: z.tuple([z.object({ mode })]),
  cycleMode: none,
  knownModels: none,
  promptHistory: none,
  rememberPrompt: z.tuple([z.object({ text })]),
  completePath: typed,
  completeResource: typed,
  agentTranscript: withId,
  messageAgent: z.tuple([z.object({ id: text, text })]),
  stopAgent: z.tuple([z.object({ id: text.optional() })]),
  stopJob: withId,
  backgroundCommands: none,
} satisfies { [Name in RequestName]?: z.ZodType<Params<Name>> };

const ANSWERS: { [Kind in keyof Answers]: z.ZodType<Answers[Kind]> } = {
  confirm: z.boolean(),
  input: text.nullable(),
  select: z.object({ values: z.array(text), text: text.optional(), action: text.optional() }).nullable(),
  permission: z.object({
    decision: z.enum(["allow", "always", "deny"]),
    feedback: text.optional(),
    interrupt: z.boolean().optional(),
    amended: text.optional(),
  }),
};

const UNSTABLE = "For Chanto's own page; its shapes may change";

const snapshot = route({
  method: "GET",
  path: "/sessions/:id/native/snapshot",
  name: "nativeSnapshot",
  summary: `The session as it is now. ${UNSTABLE}`,
  query: z.strictObject({ entries: z.stringbool().default(true) }),
  reply: anyObject,
  handle: async ({ id, query, sessions }) => ({ ...(await sessions.get(id).snapshot(query)) }),
});

const events = route({
  method: "GET",
  path: "/sessions/:id/native/events",
  name: "nativeEvents",
  summary: `The events after a snapshot's seq. ${UNSTABLE}`,
  query: sinceQuery,
  streams: true,
  reply: anyObject,
  handle: ({ id, request, query, sessions }) => sessions.get(id).nativeEvents(request, cursorOf(request, query)),
});

async function fitted(given: InputBlock): Promise<InputBlock> {
  if (given.type !== "image") return given;
  try {
    return (await fitImage(Buffer.from(given.data, "base64"))).block;
  } catch (error) {
    throw new Refusal(400, `An image cannot be read: ${toProblem(error).message}`, {
      fix: "Leave it out, or convert it to PNG or JPEG.",
    });
  }
}

const request = route({
  method: "POST",
  path: "/sessions/:id/native/requests",
  name: "nativeRequest",
  summary: `Send the session a request. ${UNSTABLE}`,
  body: z.strictObject({ name: z.object(REQUESTS).keyof(), params: z.array(z.unknown()).default([]) }),
  reply: z.object({ value: z.unknown() }),
  async handle({ id, body: { name, params }, sessions }) {
    const served = sessions.get(id);
    const { client } = served;
    // Its result comes as an event, so that no connection is held for the whole turn.
    if (name === "submit") {
      const [given] = read(REQUESTS.submit, params);
      served.submit({ ...given, content: await Promise.all(given.content.map(fitted)) });
    } else if (name === "answer") {
      const [{ id, answer }] = read(REQUESTS.answer, params);
      const { kind } = await waitingFor(client, id);
      await client.send("answer", { id, answer: read<Answers[typeof kind]>(ANSWERS[kind], answer) });
    } else return { value: (await client.send(name, ...(read<unknown>(REQUESTS[name], params) as []))) ?? null };
    return { value: null };
  },
});

export const nativeRoutes: Route[] = [snapshot, events, request];
