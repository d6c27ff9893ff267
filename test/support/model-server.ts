import type { Body, HttpFailure, ModelRequest, Reply, Step, Timing, WireName } from "./script.ts";
import { eventually } from "./waiting.ts";
import { catalogRoutes, loadedWindow, type Route } from "./wires/catalog.ts";
import { chat } from "./wires/chat.ts";
import { historyFault } from "./wires/history.ts";
import { messages } from "./wires/messages.ts";
import { ollama } from "./wires/ollama.ts";
import { responses } from "./wires/responses.ts";
import type { Speech, Wire } from "./wires/wire.ts";

const WIRES: Record<WireName, Wire & { path: string; provider: string; base: string }> = {
  ollama: { ...ollama, path: "/api/chat", provider: "ollama", base: "" },
  chat: { ...chat, path: "/chat/completions", provider: "openai", base: "/v1" },
  responses: { ...responses, path: "/responses", provider: "openai-responses", base: "/v1" },
  messages: { ...messages, path: "/v1/messages", provider: "anthropic", base: "" },
};

export const WIRE_NAMES = Object.keys(WIRES) as WireName[];

const ROOMY_WINDOW = 1_000_000;
const IMAGE_TOKENS = 1000;

export interface ServerOptions {
  /** One step for each request, in order. */
  script?: Step[];
  /** The kind of server it claims to be; "chat" by default. It answers on all four wires regardless. */
  wire?: WireName;
  /** Answers once the script has run out. By default that is an error. */
  otherwise?: Step;
  /** Answers each request that offers no tools (a title, a summary) without using up the script. */
  untooled?: Step;
  /** The same for each request that allows only one token of output, as one that warms a cache does. */
  warming?: Step;
  /** The models that it lists; the first is the default. */
  models?: string[];
  /** The context size that it reports. A larger prompt gets the wire's overflow error and uses no step. */
  window?: number;
  /** Accepts histories that a real server refuses. */
  lenient?: boolean;
  /** By path. These win over the built-in ones. */
  routes?: Record<string, Route>;
}

/** A scripted model on loopback. */
export class ModelServer {
  /** Each request for a reply, refused ones included. */
  readonly requests: ModelRequest[] = [];
  /** Every HTTP request, as "GET /props". */
  readonly hits: string[] = [];
  /** The steps still to come. Tests may add to it. */
  readonly script: Step[];
  readonly routes: Record<string, Route>;
  readonly origin: string;
  /** The values for Chanto's settings of the same names. */
  readonly provider: string;
  readonly baseUrl: string;
  readonly model: string;
  private readonly http: Bun.Server<undefined>;
  private serial = 0;

  constructor(private readonly options: ServerOptions = {}) {
    const { wire = "chat", models = ["scripted"], window = ROOMY_WINDOW } = options;
    this.script = [...(options.script ?? [])];
    this.routes = { ...catalogRoutes(wire, models, window, this.requests), ...options.routes };
    this.http = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch: (request) => this.serve(request) });
    this.origin = this.http.url.origin;
    this.provider = WIRES[wire].provider;
    this.baseUrl = this.origin + WIRES[wire].base;
    this.model = models[0] ?? "";
  }

  /** Waits for the request at this index of `requests`. */
  request(index: number): Promise<ModelRequest> {
    return eventually(
      () => this.requests[index],
      () => `model request ${index}; the server saw: ${this.hits.join(", ") || "nothing"}`,
    );
  }

  get last(): ModelRequest {
    const request = this.requests.at(-1);
    if (!request) throw new Error("The model has had no request.");
    return request;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    void this.http.stop(true);
  }

  private async serve(http: Request): Promise<Response> {
    const path = new URL(http.url).pathname;
    this.hits.push(`${http.method} ${path}`);
    const route = this.routes[path];
    if (route) return route(http);
    const wire = WIRE_NAMES.find((name) => path.endsWith(WIRES[name].path));
    if (!wire || http.method !== "POST") return new Response("Not found", { status: 404 });

    const request = await readRequest(wire, path, http);
    const refusal = this.refusal(request);
    if (refusal) request.refused = refusal.message;
    this.requests.push(request);

    let step = refusal ?? this.nextStep(request);
    while (typeof step === "function") step = await step(request);
    if (typeof step === "string") step = { text: step };
    if (step.delayMs) await Bun.sleep(step.delayMs);
    if ("status" in step) return failure(request, step);
    return "raw" in step ? stream(request, step.raw, step) : this.reply(request, step);
  }

  private refusal(request: ModelRequest): HttpFailure | undefined {
    const window = loadedWindow(request, this.options.window ?? ROOMY_WINDOW);
    // Unless it is told not to, Ollama drops what does not fit and answers as if nothing had happened.
    if (request.wire === "ollama" && request.body.truncate !== false) request.tokens = Math.min(request.tokens, window);
    if (request.tokens > window) {
      return { status: 400, message: "overflow", body: WIRES[request.wire].overflowBody(request.tokens, window) };
    }
    return this.options.lenient ? undefined : historyFault(request);
  }

  private nextStep({ tools, body }: ModelRequest): Step {
    const { untooled, warming, otherwise = { status: 400, message: "The model's script has run out." } } = this.options;
    const limit = body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens ?? body.options?.num_predict;
    const aside = limit === 1 ? warming : undefined;
    return aside ?? (tools.length === 0 ? untooled : undefined) ?? this.script.shift() ?? otherwise;
  }

  private reply(request: ModelRequest, reply: Reply): Response {
    const wire = WIRES[request.wire];
    const speech = toSpeech(request, reply, ++this.serial);
    if (!(request.body.stream ?? request.wire === "ollama")) return Response.json(wire.whole(speech));
    const { content, closing } = wire.frames(speech);
    const ending = reply.error ? wire.streamError(reply.error) : reply.end ? [] : closing;
    return stream(request, [...content, ...ending], reply);
  }
}

async function readRequest(wire: WireName, path: string, http: Request): Promise<ModelRequest> {
  const raw = await http.text();
  const receivedAt = performance.now();
  const body: Body = JSON.parse(raw);
  const { messages: all, tools } = WIRES[wire].read(body);
  const textBy = (role: string): string =>
    all.flatMap((message) => (message.role === role ? message.text : [])).join("\n");
  const results = all.filter(({ role }) => role === "tool");
  const images = all.flatMap((message) => message.images);
  return {
    ...{ wire, path, raw, body, tools, results, receivedAt },
    headers: http.headers,
    signal: http.signal,
    model: body.model,
    system: textBy("system"),
    userText: textBy("user"),
    messages: all.filter(({ role }) => role !== "system"),
    lastResult: results.at(-1)?.text ?? "",
    tokens: Math.ceil((raw.length - images.join("").length) / 4) + images.length * IMAGE_TOKENS,
  };
}

function toSpeech({ model, body, tokens }: ModelRequest, reply: Reply, serial: number): Speech {
  const { text = "", reasoning = "", truncated = false, chunkChars = "" } = reply;
  const calls = (reply.calls ?? []).map(({ id, name, input }) => ({
    id: id ?? `call_${crypto.randomUUID().replaceAll("-", "")}`,
    name,
    json: typeof input === "string" ? input : JSON.stringify(input),
  }));
  const output = Math.ceil([text, reasoning, ...calls.map(({ json }) => json)].join("").length / 4);
  const piece = new RegExp(`.{1,${chunkChars}}`, "gsu");
  return {
    ...{ serial, model, body, text, reasoning, calls, truncated },
    usage: reply.usage === null ? null : { input: tokens, output, cached: 0, ...reply.usage },
    pieces: (whole) => whole.match(piece) ?? [],
  };
}

function failure({ wire }: ModelRequest, { status, headers, message = "", body }: HttpFailure): Response {
  const content = body ?? WIRES[wire].errorBody(status, message);
  const init = { status, headers };
  return typeof content === "string" ? new Response(content, init) : Response.json(content, init);
}

function stream(request: ModelRequest, chunks: (string | Uint8Array)[], timing: Timing): Response {
  const init = { headers: { "content-type": WIRES[request.wire].contentType } };
  // Raw chunks are always paced, so that the client reads each on its own.
  const { end, paceMs = "raw" in timing ? 2 : 0 } = timing;
  if (!end && !paceMs) {
    request.answeredAt = performance.now();
    return new Response(chunks.join(""), init);
  }
  const body = new ReadableStream({
    async start(controller) {
      const started = performance.now();
      for (const [index, chunk] of chunks.entries()) {
        if (paceMs && index > 0) await Bun.sleep(Math.max(1, started + index * paceMs - performance.now()));
        if (request.signal.aborted) return;
        controller.enqueue(chunk);
      }
      request.answeredAt = performance.now();
      if (end === "cut") setTimeout(() => controller.error(), 20);
      else if (end !== "stall") controller.close();
    },
  });
  return new Response(body, init);
}
