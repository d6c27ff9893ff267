import { once } from "node:events";
import { withTilde } from "../../platform/paths.ts";
import { writeErr, writeOut } from "../../platform/stdio.ts";
import { matchesDigest, newToken, tokenDigest } from "../../platform/token.ts";
import type { Launch } from "../../protocol/launch.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { ServerHost, ServerOptions } from "../../protocol/server.ts";
import { invitation, openPage } from "./announce.ts";
import { addressGuard, bearerOf, isLoopback, takeToken } from "./guard.ts";
import { BAD_TOKEN, errorResponse, Refusal, type Route, read, type Services } from "./route.ts";
import { ROUTES } from "./routes/index.ts";
import { Sessions } from "./sessions.ts";

const STRANGER_SECS = 120;
const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** How long clients get to read the last events. */
const PARTING_MS = 500;

/** Answers a GET without a token, if the path is one of its own. */
export type Assets = (pathname: string) => Promise<Response | undefined>;

type Handler = (request: Bun.BunRequest, server: Bun.Server<undefined>) => Promise<Response>;

/** Serves the HTTP API until a signal ends it. */
export async function serve(
  host: ServerHost,
  launch: Launch,
  options: ServerOptions,
  assets?: Assets,
): Promise<number> {
  const { host: address = "127.0.0.1", port = 4141, allowedHosts = [] } = options;
  const chosen = takeToken();
  const token = chosen ?? newToken();
  const digest = tokenDigest(token);
  const checkAddress = addressGuard(address, allowedHosts);
  const hostsRuns = options.runs || isLoopback(address);
  const services: Services = { host, launch, hostsRuns, sessions: new Sessions(host, launch) };

  const handler =
    (routes: Route[]): Handler =>
    async (request, server) => {
      try {
        checkAddress(request);
        const route = routes.find(({ method }) => method === request.method);
        const asset = !route && request.method === "GET" && (await assets?.(new URL(request.url).pathname));
        if (asset) return asset;
        const bearer = bearerOf(request);
        const known = matchesDigest(bearer, digest);
        if (!known && !route?.access) throw BAD_TOKEN;
        if (!route) return noRoute(routes);
        // Bun drops a request that has been silent for 10 seconds, as a stream, a rewind or a transcription may be.
        server.timeout(request, known ? 0 : STRANGER_SECS);
        return await answer(route, request, services, known ? undefined : bearer);
      } catch (error) {
        return errorResponse(error);
      }
    };

  const byPath = [...Map.groupBy(ROUTES, ({ path }) => path)].map(([path, routes]) => [path, handler(routes)]);
  const server = listen(address, port, { ...Object.fromEntries(byPath), "/*": handler([]) });
  const url = `http://${{ "0.0.0.0": "127.0.0.1", "[::]": "[::1]" }[address] ?? address}:${server.port}`;
  const page = assets && `${url}/#token=${encodeURIComponent(token)}`;
  using advert = host.advertise({ url, token }, page);
  if (advert.problem && !chosen && !assets)
    throw new Failure(advert.problem, { fix: "Choose a token, and give it in CHANTO_SERVER_TOKEN_FILE." });
  if (advert.problem) writeErr(`Warning: ${advert.problem}\n`);
  if (!isLoopback(address))
    writeErr("Warning: Other machines can reach this server, and its traffic is not encrypted. Put TLS in front.\n");
  const access = page ? invitation(page, advert) : chosen ? "" : `The token is in ${withTilde(advert.file)}\n`;
  writeOut(`Listening on ${url}\n${access}`);
  if (!options.noOpen) openPage(advert);

  if (!host.closing.aborted) await once(host.closing, "abort");
  await services.sessions.closeAll();
  await Promise.race([server.stop(), Bun.sleep(PARTING_MS)]);
  return 0;
}

function listen(address: string, port: number, routes: Record<string, Handler>): Bun.Server<undefined> {
  try {
    const hostname = address.replace(/^\[|\]$/g, "");
    return Bun.serve({
      hostname,
      port,
      routes,
      development: false,
      reusePort: false,
      maxRequestBodySize: MAX_BODY_BYTES,
    });
  } catch (error) {
    throw new Failure(`Cannot listen on ${address}:${port}: ${toProblem(error).message}`, {
      fix: "Choose another with --port or --host. --port 0 takes any free port.",
    });
  }
}

function noRoute(others: Route[]): Response {
  if (others.length === 0)
    return errorResponse(new Refusal(404, "There is no such route.", { fix: "GET /openapi.json lists them." }));
  const allow = others.map(({ method }) => method).join(", ");
  const response = errorResponse(new Refusal(405, `This route takes only ${allow}.`));
  response.headers.set("allow", allow);
  return response;
}

async function answer(route: Route, request: Bun.BunRequest, services: Services, token?: string): Promise<Response> {
  const query = route.query && read(route.query, Object.fromEntries(new URL(request.url).searchParams));
  const body = route.body && read(route.body, await jsonOf(request));
  const [id = ""] = Object.values<string>(request.params);
  const reply = await route.handle({ ...services, request, id, token, query, body });
  return reply instanceof Response
    ? reply
    : Response.json(reply, { status: route.status, headers: { "cache-control": "no-store" } });
}

/** No body is an empty object. */
async function jsonOf(request: Request): Promise<unknown> {
  const text = (await request.text()).trim();
  try {
    return JSON.parse(text || "{}");
  } catch (error) {
    throw new Failure(`The body is not JSON: ${toProblem(error).message}`);
  }
}
