import type { Body } from "../../test/support/script.ts";

/** One request for a reply, and what the server said. */
export interface Exchange {
  request: Body;
  status: number;
  response: string;
}

/** Stands between Chanto and the real server, so that a check can read the server's own words. */
export class Relay {
  readonly exchanges: Exchange[] = [];
  readonly baseUrl: string;
  /** Changes a request for a reply on its way out. */
  amend?: (request: Body) => void;
  private readonly http: Bun.Server<undefined>;

  constructor(private readonly target: URL) {
    this.http = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch: (http) => this.forward(http) });
    this.baseUrl = this.http.url.origin + target.pathname.replace(/\/$/, "");
  }

  [Symbol.dispose](): void {
    void this.http.stop(true);
  }

  private async forward(http: Request): Promise<Response> {
    const { pathname, search } = new URL(http.url);
    const request: Body = http.method === "POST" ? await http.json() : undefined;
    const wantsReply = Boolean(request?.messages ?? request?.input);
    if (wantsReply) this.amend?.(request);
    const headers = new Headers(http.headers);
    for (const name of ["host", "content-length"]) headers.delete(name);

    const answer = await fetch(this.target.origin + pathname + search, {
      method: http.method,
      headers,
      body: JSON.stringify(request),
      signal: http.signal,
      redirect: "manual",
      timeout: false,
    });
    const exchange = { request, status: answer.status, response: "" };
    if (wantsReply) this.exchanges.push(exchange);
    const decoder = new TextDecoder();
    const recorder = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        exchange.response += decoder.decode(chunk, { stream: true });
        controller.enqueue(chunk);
      },
    });
    return new Response(answer.body?.pipeThrough(recorder), {
      status: answer.status,
      headers: { "content-type": answer.headers.get("content-type") ?? "text/plain" },
    });
  }
}
