import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type App, type Body, eventually, type Running, type RunOptions } from "../support/index.ts";

export interface Answer {
  status: number;
  body: Body;
}

/** A stream of server-sent events, read as fast as it comes. */
export class Stream {
  /** Each with the `id` of its frame as `eventId`. */
  readonly events: Body[] = [];
  readonly ended: Promise<void>;
  onEvent?: (event: Body) => void;
  private taken = 0;

  constructor(
    response: Response,
    readonly close: () => void,
  ) {
    this.ended = this.read(response).catch(() => {});
  }

  get text(): string {
    return this.events.map((event) => (event.type === "text" ? event.text : "")).join("");
  }

  /** The next event of this type after the one that was last waited for. */
  async next(type: string): Promise<Body> {
    this.taken = await eventually(
      () => this.events.findIndex((event, index) => index >= this.taken && event.type === type) + 1,
      () => `${type} in ${JSON.stringify(this.events).slice(-3000)}`,
    );
    return this.events[this.taken - 1];
  }

  private async read(response: Response): Promise<void> {
    let partial = "";
    for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.take(line);
    }
  }

  private id?: number;

  private take(line: string): void {
    if (line.startsWith("id: ")) this.id = Number(line.slice(4));
    if (!line.startsWith("data: ")) return;
    const event = { ...JSON.parse(line.slice(6)), eventId: this.id };
    this.id = undefined;
    this.events.push(event);
    this.onEvent?.(event);
  }
}

/** A client of `chanto serve`. */
export class Api {
  constructor(
    readonly process: Running,
    readonly url: string,
    readonly token: string,
  ) {}

  fetch(path: string, init: RequestInit = {}): Promise<Response> {
    return fetch(this.url + path, { ...init, headers: { authorization: `Bearer ${this.token}`, ...init.headers } });
  }

  async send(method: string, path: string, body?: unknown, headers = {}): Promise<Answer> {
    const response = await this.fetch(path, {
      method,
      headers,
      body: typeof body === "object" ? JSON.stringify(body) : (body as string),
    });
    return { status: response.status, body: await response.json() };
  }

  get = (path: string, headers = {}): Promise<Answer> => this.send("GET", path, undefined, headers);
  post = (path: string, body?: unknown, headers = {}): Promise<Answer> => this.send("POST", path, body, headers);

  async follow(path: string, headers = {}): Promise<Stream> {
    const leaving = new AbortController();
    const response = await this.fetch(path, { headers, signal: leaving.signal });
    if (!response.ok) throw new Error(await response.text());
    return new Stream(response, () => leaving.abort());
  }

  /** Opens a session and follows it. `turn` sends a message and waits for its `turn_done`. */
  async open(options = {}): Promise<{ id: string; path: string; stream: Stream; turn(text: string): Promise<Body> }> {
    const { body } = await this.post("/sessions", options);
    if (!body.id) throw new Error(body.error);
    const path = `/sessions/${body.id}`;
    const stream = await this.follow(`${path}/events`);
    const turn = (text: string): Promise<Body> =>
      this.post(`${path}/messages`, { text }).then(() => stream.next("turn_done"));
    return { id: body.id, path, stream, turn };
  }
}

export async function serve(app: App, flags: string[] = [], options?: RunOptions): Promise<Api> {
  const process = app.start(["serve", "--port", "0", ...flags], options);
  await process.sees("Listening on");
  const { url, token } = JSON.parse(readFileSync(join(app.chantoHome, "server.json"), "utf8"));
  return new Api(process, url, token);
}
