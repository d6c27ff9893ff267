import * as z from "zod";
import { resolvePath } from "../../../platform/paths.ts";
import { oneLine } from "../../../platform/text.ts";
import { apiBlock, apiResult } from "../../../protocol/api-blocks.ts";
import type { ClientTool } from "../../../protocol/client-call.ts";
import type { Entry } from "../../../protocol/entry.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import { anyObject, mode, todos } from "../events.ts";
import { DONE, done, Refusal, type Route, route } from "../route.ts";
import type { Opening, Served } from "../served.ts";

const NO_INPUT = { type: "object", properties: {} };
const MAX_TOOLS = 128;
const MAX_LISTED = 1000;
const TITLE_COLUMNS = 80;

export const word = z
  .string()
  .trim()
  .min(1)
  .max(4096)
  .refine((text) => !text.includes("\0"), "it holds a NUL character");
const rules = z.array(word).optional();
const flag = z.stringbool().optional();

const clientTool = z.strictObject({
  name: z.string().regex(/^[\w-]{1,64}$/, "use up to 64 letters, digits, dashes and underscores"),
  description: z.string().default(""),
  input_schema: z
    .looseObject({ type: z.literal("object") })
    .optional()
    .describe("A JSON Schema"),
  parameters: z
    .looseObject({ type: z.literal("object") })
    .optional()
    .describe("Another name for input_schema"),
  read_only: z.boolean().default(false).describe("It may run in plan mode, and beside other calls"),
});

function toClientTool({
  name,
  description,
  input_schema,
  parameters,
  read_only,
}: z.output<typeof clientTool>): ClientTool {
  return { name, description, parameters: input_schema ?? parameters ?? NO_INPUT, readOnly: read_only };
}

const newSession = z.strictObject({
  model: word.optional(),
  mode: mode.optional(),
  resume: word.optional().describe("A saved session's id, the start of it, or its title"),
  cwd: word.optional().describe("Relative to the server's own folder"),
  system_prompt_append: z.string().optional(),
  allowed_tools: rules,
  disallowed_tools: rules,
  max_turns: z.int().positive().optional(),
  verify: z.boolean().optional(),
  tools: z.array(clientTool).max(MAX_TOOLS).optional().describe("Tools that the client runs, on a tool_call event"),
  interactive: z.boolean().optional().describe("A person answers: every question is asked, and waits without limit"),
});

export const opened = z.object({
  id: z.string(),
  handle: z.string().describe("Stands for the id while the session is open, even after /clear or /resume"),
  model: z.string().nullable(),
  warnings: z.array(z.string()),
});

export function describeOpened({ id, handle, status, warnings }: Served): z.output<typeof opened> {
  return { id, handle, model: status.model?.spec ?? null, warnings };
}

/** Leaves out what was not given, which would otherwise hide the server's own flags. */
function given(values: JsonObject): JsonObject {
  return JSON.parse(JSON.stringify(values));
}

const create = route({
  method: "POST",
  path: "/sessions",
  name: "createSession",
  summary: "Open a new session, or a saved one",
  body: newSession,
  reply: opened,
  async handle({ body, launch, sessions }) {
    const { resume, cwd = ".", interactive = false, ...choices } = body;
    const { model, mode, max_turns, verify, allowed_tools: allow, disallowed_tools: deny } = choices;
    const opening: Opening = {
      interactive,
      launch: {
        cwd: resolvePath(launch.cwd, cwd),
        clientTools: body.tools?.map(toClientTool),
        appendSystemPrompt:
          [launch.appendSystemPrompt, body.system_prompt_append].filter(Boolean).join("\n\n") || undefined,
      },
      settings: given({ model, mode, max_turns, permissions: { allow, deny }, guardrails: { enabled: verify } }),
    };
    if (!resume) return describeOpened(await sessions.create(opening));
    const { served, isNew } = await sessions.resume(resume, opening);
    if (!isNew && Object.keys(choices).length > 0)
      throw new Refusal(409, "That session is open already, so it cannot take other settings.", {
        fix: `Leave them out, or close it first with DELETE /sessions/${served.id}.`,
      });
    return describeOpened(served);
  },
});

const list = route({
  method: "GET",
  path: "/sessions",
  name: "listSessions",
  summary: "List the open sessions and the saved ones, newest first",
  query: z.strictObject({
    all: flag.describe("Include archived sessions"),
    q: z.string().max(1000).optional().describe("Words that the session must mention"),
    limit: z.coerce.number().int().min(1).max(MAX_LISTED).default(200).describe("The most saved sessions to list"),
  }),
  reply: z.object({
    sessions: z.array(
      z.object({
        id: z.string(),
        handle: z.string().nullable().describe("Null unless it is open in this server"),
        busy: z.boolean(),
        model: z.string().nullable().describe("Null unless it is open in this server"),
        title: z.string().nullable(),
        saved: z.boolean(),
        archived: z.boolean(),
        cwd: z.string(),
        branch: z.string().nullable(),
        updated: z.number().describe("Milliseconds since the epoch"),
      }),
    ),
  }),
  async handle({ query: { all, q, limit }, host, sessions }) {
    const listed = await host.saved.list({ archived: all, search: q, limit });
    const saved = new Map(
      listed.map(({ root: _, ...one }) => [one.id, { ...one, title: oneLine(one.title, TITLE_COLUMNS) }]),
    );
    const open = sessions.all
      .filter(({ id }) => !q?.trim() || saved.has(id))
      .map(({ id, handle, busy, status, updated }) => ({
        ...{ branch: null, archived: false, updated, title: status.title, ...saved.get(id) },
        ...{
          id,
          handle,
          busy,
          model: status.model?.spec ?? null,
          saved: status.saved || saved.has(id),
          cwd: status.cwd,
        },
      }));
    for (const { id } of open) saved.delete(id);
    const closed = saved.values().map((one) => ({ ...one, handle: null, busy: false, model: null, saved: true }));
    return { sessions: [...open, ...closed].sort((a, b) => b.updated - a.updated) };
  },
});

const message = z.object({
  id: z.string(),
  role: z.enum(["user", "assistant"]),
  content: z.array(anyObject).describe("Content blocks, as in Anthropic's Messages API"),
});

function toMessages(entry: Entry): z.output<typeof message>[] {
  const { id, kind } = entry;
  if (kind === "result") return [{ id, role: "user", content: [apiResult(entry)] }];
  return kind === "user" || kind === "assistant" ? [{ id, role: kind, content: entry.content.map(apiBlock) }] : [];
}

const show = route({
  method: "GET",
  path: "/sessions/:id",
  name: "getSession",
  summary: "Get an open session's transcript, between turns",
  reply: z.object({
    id: z.string(),
    messages: z.array(message),
    omitted: z.int().describe("How many earlier entries were left out for size"),
    todos,
    mode,
    model: z.string().nullable(),
    last_event_id: z.int().describe("The cursor for the events that follow this transcript"),
  }),
  async handle({ id, sessions }) {
    const served = sessions.get(id).idle();
    const last_event_id = served.feed.last;
    const { entries, omitted, status } = await served.client.snapshot({ entries: true });
    const { todos, mode, model } = status;
    const messages = entries.flatMap(toMessages);
    return { id: served.id, messages, omitted, todos, mode, model: model?.spec ?? null, last_event_id };
  },
});

const close = route({
  method: "DELETE",
  path: "/sessions/:id",
  name: "closeSession",
  summary: "Stop a session and save it",
  query: z.strictObject({ purge: flag.describe("Erase it and its checkpoints too. It need not be open") }),
  reply: done,
  async handle({ id, query: { purge }, host, sessions }) {
    // An id that a session has left behind must not erase the conversation that it holds now.
    const served = purge
      ? (sessions.holding(id) ?? sessions.all.find(({ handle }) => handle === id))
      : sessions.get(id);
    await served?.client.send("close");
    if (!served && !(await host.saved.get(id))) throw new Refusal(404, `No session has the id ${id}.`);
    if (purge) await host.saved.delete(served?.id ?? id);
    return DONE;
  },
});

export const sessionRoutes: Route[] = [create, list, show, close];
