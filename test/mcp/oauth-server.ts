/** An MCP server behind its own authorization server, which registers any client and checks PKCE. */
export class OAuthServer {
  /** The access token that works now. */
  token = "";
  refreshes = true;
  session = "first";
  /** Who the authorization server claims to be, if not itself. */
  issuer?: string;
  /** Each request's path, and the custom header that came with it. */
  readonly seen: string[] = [];

  private challenge = "";
  private readonly authorizer = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) => this.authorize(this.note(request)),
  });
  private readonly resource = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) => this.serve(this.note(request)),
  });
  readonly url = `${this.resource.url.origin}/mcp`;

  async [Symbol.asyncDispose]() {
    await Promise.all([this.authorizer.stop(true), this.resource.stop(true)]);
  }

  private note(request: Request): Request {
    this.seen.push(`${new URL(request.url).pathname} ${request.headers.get("x-team") ?? "-"}`);
    return request;
  }

  private async authorize(request: Request): Promise<Response> {
    const { origin, pathname, searchParams } = new URL(request.url);
    if (pathname === "/register") return Response.json({ ...((await request.json()) as object), client_id: "client" });
    if (pathname === "/authorize") {
      this.challenge = searchParams.get("code_challenge") ?? "";
      return Response.redirect(`${searchParams.get("redirect_uri")}?code=granted&state=${searchParams.get("state")}`);
    }
    if (pathname === "/token") {
      const form = new URLSearchParams(await request.text());
      const proven = Bun.SHA256.hash(form.get("code_verifier") ?? "", "base64url") === this.challenge;
      const valid = form.has("code") ? proven : this.refreshes && form.get("refresh_token") === "again";
      if (!valid) return Response.json({ error: "invalid_grant" }, { status: 400 });
      this.token = crypto.randomUUID();
      return Response.json({ access_token: this.token, token_type: "Bearer", refresh_token: "again" });
    }
    return Response.json({
      issuer: this.issuer ?? origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    });
  }

  private async serve(request: Request): Promise<Response> {
    const { origin, pathname } = new URL(request.url);
    if (pathname === "/about")
      return Response.json({ resource: this.url, authorization_servers: [this.authorizer.url.origin] });
    if (request.headers.get("authorization") !== `Bearer ${this.token}`)
      return new Response(null, {
        status: 401,
        headers: { "www-authenticate": `Bearer resource_metadata="${origin}/about"` },
      });
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const { id, method } = (await request.json()) as { id?: number; method: string };
    if (method !== "initialize" && request.headers.get("mcp-session-id") !== this.session)
      return new Response(null, { status: 404 });
    if (id === undefined) return new Response(null, { status: 202 });
    const result = {
      initialize: {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "safe", version: "1" },
      },
      "tools/list": { tools: [{ name: "who", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: `Ada in ${this.session}` }] },
    }[method];
    return Response.json({ jsonrpc: "2.0", id, result }, { headers: { "mcp-session-id": this.session } });
  }
}
