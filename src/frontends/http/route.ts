import * as z from "zod";
import type { Launch } from "../../protocol/launch.ts";
import { Failure, type Problem, toProblem } from "../../protocol/problem.ts";
import type { ServerHost } from "../../protocol/server.ts";
import type { Sessions } from "./sessions.ts";

/** A failure with a status of its own. Any other `Failure` is bad input. */
export class Refusal extends Failure {
  constructor(
    readonly status: number,
    message: string,
    more?: Omit<Problem, "message">,
  ) {
    super(message, more);
  }
}

export const BAD_TOKEN = new Refusal(401, "The token is missing or wrong.", {
  fix: "Send Authorization: Bearer <token>.",
});

export interface Services {
  host: ServerHost;
  launch: Launch;
  sessions: Sessions;
  hostsRuns: boolean;
}

interface Call<Body, Query> extends Services {
  request: Request;
  /** The path's one parameter. */
  id: string;
  /** Present where the token is not the server's. */
  token?: string;
  body: Body;
  query: Query;
}

/** One definition checks a request, types its handler and describes both in OpenAPI. */
export interface Route<Body = unknown, Query = unknown, Reply = unknown> {
  method: "GET" | "POST" | "DELETE";
  path: string;
  /** The operation's id. */
  name: string;
  summary: string;
  /** Without it, the server's token is needed. `open` needs none; with `own`, the handler checks any other. */
  access?: "open" | "own";
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The handler reads the body as it is. */
  takesFile?: boolean;
  status?: number;
  /** With `streams`, each event. */
  reply: z.ZodType<Reply>;
  streams?: boolean;
  handle(call: Call<Body, Query>): NoInfer<Reply> | Response | Promise<NoInfer<Reply> | Response>;
}

/** Infers the handler's types from the schemas, then forgets them so that routes can share a list. */
export function route<Body, Query, Reply>(definition: Route<Body, Query, Reply>): Route {
  return definition;
}

export const done = z.object({ ok: z.literal(true) });
export const DONE = { ok: true } as const;
export const errorReply = z.object({ error: z.string(), fix: z.string().optional() }).meta({ id: "Error" });

export function read<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const faults = error.issues.slice(0, 10).map(({ path, message }) => [path.join("."), message].filter(Boolean));
  throw new Failure(faults.map((parts) => parts.join(": ")).join("; "), {
    fix: "GET /openapi.json describes each route.",
  });
}

export function errorResponse(error: unknown): Response {
  const { message, fix } = toProblem(error);
  const status = error instanceof Refusal ? error.status : error instanceof Failure ? 400 : 500;
  const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json({ error: message, fix }, { status, headers });
}
