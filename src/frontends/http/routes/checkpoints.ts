import * as z from "zod";
import { Failure } from "../../../protocol/problem.ts";
import { anyObject } from "../events.ts";
import { type Route, route } from "../route.ts";
import { describeOpened, opened, word } from "./sessions.ts";

const index = z.int().positive();

const list = route({
  method: "GET",
  path: "/sessions/:id/checkpoints",
  name: "listCheckpoints",
  summary: "List the prompts that the session can go back to, between turns",
  reply: z.object({
    checkpoints: z.array(
      z.object({
        index,
        prompt: z.string(),
        timestamp: z.number().describe("Milliseconds since the epoch"),
        code: z.boolean().describe("Whether the files can be restored"),
        conversation: z.boolean(),
        files: z.array(z.string()).describe("Some of those that the agent changed in that turn"),
      }),
    ),
    undo: z.boolean().describe("Whether the last rewind can be put back"),
  }),
  async handle({ id, sessions }) {
    const { checkpoints, undo } = await sessions.get(id).idle().client.send("checkpoints");
    return {
      checkpoints: checkpoints.map(({ id: _, time, ...rest }) => ({ ...rest, timestamp: time, conversation: true })),
      undo,
    };
  },
});

const rewind = route({
  method: "POST",
  path: "/sessions/:id/rewind",
  name: "rewind",
  summary: "Go back to before a prompt, or undo that, between turns",
  body: z
    .strictObject({
      checkpoint: index.optional(),
      mode: z.enum(["both", "conversation", "code"]).optional().describe("What to restore; both by default"),
      undo: z.literal(true).optional(),
      preview: z.boolean().default(false).describe("Change nothing"),
    })
    .refine(
      ({ checkpoint, undo, mode }) => (undo ? !checkpoint && !mode : checkpoint),
      "give either checkpoint or undo",
    ),
  reply: z.object({
    files: z.array(z.string()),
    notes: z.array(z.string()).describe("Whose changes stay, and what cannot be taken back"),
    diff: anyObject,
  }),
  async handle({ id, body: { checkpoint, mode = "both", preview }, sessions }) {
    const served = sessions.get(id).idle();
    const order = { to: checkpoint ?? "undo", scope: mode, preview, ask: served.opening.interactive } as const;
    return preview ? served.client.send("rewind", order) : served.quietly(() => served.client.send("rewind", order));
  },
});

const fork = route({
  method: "POST",
  path: "/sessions/:id/fork",
  name: "fork",
  summary: "Open a copy of the conversation as a new session, between turns",
  body: z.strictObject({
    name: word.optional(),
    point: index.optional().describe("A checkpoint. The copy ends before its prompt"),
  }),
  reply: opened,
  async handle({ id, body: { name, point }, sessions }) {
    const served = sessions.get(id).idle();
    const { checkpoints } = await served.client.send("checkpoints");
    if (!served.status.saved) throw new Failure("The session has no saved conversation to fork.");
    const before = checkpoints.find(({ index }) => index === point);
    if (point && !before)
      throw new Failure(`There is no checkpoint ${point}.`, { fix: `Give one from 1 to ${checkpoints.length}.` });
    return describeOpened(await sessions.fork(served, { title: name, forkBefore: before?.id }));
  },
});

export const checkpointRoutes: Route[] = [list, rewind, fork];
