import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { App, call, eventually } from "../support/index.ts";
import { OAuthServer } from "./oauth-server.ts";
import { openWith, statuses } from "./support.ts";

const who = [call("mcp__safe__who"), "Done"];

async function startLogin(app: App, url: string) {
  const session = await openWith(app, { safe: { url, headers: { "X-Team": "blue" } } });
  const login = session.submit("/mcp login safe");
  const page = await eventually(() => /http:[^"]+/.exec(JSON.stringify(session.views))?.[0]);
  return { session, login, page };
}

test("a login is kept privately, renewed unasked, outlives a lost session, and ends when it cannot be renewed", async () => {
  await using server = new OAuthServer();
  await using app = new App({ env: { BROWSER: "true" }, script: [...who, ...who] });
  const { session, login, page } = await startLogin(app, server.url);
  expect(await statuses(session)).toEqual({ safe: "needs-auth" });
  expect((await fetch(`${new URL(page).searchParams.get("redirect_uri")}?code=x&state=other`)).status).toBe(400);
  await fetch(page);
  expect((await login).outcome).toBe("completed");

  const folder = join(app.chantoHome, "mcp-auth");
  const [file = ""] = readdirSync(folder);
  expect([folder, join(folder, file)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  Object.assign(server, { token: "expired", session: "second" });
  await session.submit("Who?");
  expect(app.server.requests.at(-1)?.lastResult).toBe("Ada in second");
  expect(new Set(server.seen.filter((line) => /^\/(mcp|token|register)/.test(line)))).toEqual(
    new Set(["/mcp blue", "/register -", "/token -"]),
  );

  Object.assign(server, { token: "revoked", refreshes: false });
  await session.submit("Who?");
  expect(app.server.requests.at(-1)?.lastResult).toContain("needs a login");
  expect(await statuses(session)).toEqual({ safe: "needs-auth" });
  await session.submit("/mcp logout safe");
  expect(readdirSync(folder)).toEqual([]);
});

test("a browser on another machine logs in by its pasted address", async () => {
  await using server = new OAuthServer();
  await using app = new App({ env: { BROWSER: "no-such-browser" } });
  const { session, login, page } = await startLogin(app, server.url);
  await session.answer((await fetch(page, { redirect: "manual" })).headers.get("location"));
  await login;
  expect(await statuses(session)).toEqual({ safe: "connected" });
});

test("without a login, nothing is sent to the authorization server", async () => {
  await using server = new OAuthServer();
  await using app = new App();
  await openWith(app, { safe: { url: server.url } });
  expect(server.seen).toEqual(["/mcp -"]);
});

test("an authorization server that claims to be another is refused", async () => {
  await using server = new OAuthServer();
  server.issuer = new URL(server.url).origin;
  await using app = new App({ env: { BROWSER: "true" } });
  const { problem } = await (await openWith(app, { safe: { url: server.url } })).submit("/mcp login safe");
  expect(problem?.message).toContain("Issuer mismatch");
  expect(server.seen).not.toContain("/register -");
});

test.each([
  ["a path of its own", (own: string) => `${own}/oauth`, true],
  ["another origin", () => "https://login.example", false],
])("an older server that is its own authorizer names %s as the issuer", async (_, issuer, accepted) => {
  let registered = false;
  await using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      const { origin, pathname } = new URL(url);
      if (pathname === "/.well-known/oauth-authorization-server")
        return Response.json({
          issuer: issuer(origin),
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
        });
      registered ||= pathname === "/register";
      return new Response(null, { status: pathname === "/mcp" ? 401 : 404 });
    },
  });
  await using app = new App({ env: { BROWSER: "true" } });
  const { problem } = await (await openWith(app, { old: { url: `${server.url}mcp` } })).submit("/mcp login old");
  expect([registered, problem?.message.includes("Issuer mismatch")]).toEqual([accepted, !accepted]);
});
