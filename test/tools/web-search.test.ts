import { expect, test } from "bun:test";
import type { JsonObject } from "../../src/protocol/json.ts";
import { systemNetwork } from "../../src/workspace/web/network.ts";
import { Workbench } from "./workbench.ts";

/** Searches with every request sent to a mock server in place of its host. */
async function search(web: JsonObject, reply: Response, input: JsonObject = {}) {
  const request = { url: "", method: "", body: "", headers: {} };
  await using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(got) {
      Object.assign(request, { method: got.method, body: await got.text(), headers: got.headers.toJSON() });
      return reply;
    },
  });
  await using bench = await Workbench.open({ settings: { web } });
  bench.agent.use(systemNetwork).fetch = (url, init) => {
    request.url = url.href;
    return fetch(server.url, init);
  };
  return { ...(await bench.call("WebSearch", { query: "a&b c", ...input })), request };
}

const EXPECTED = "Bun & co\nhttps://docs.bun.test/?a=1&b=2\nIt's <fast>";
const url = "https://docs.bun.test/?a=1&b=2";
const plainResults = { results: [{ title: "Bun & co", url, content: "It's <fast>" }] };

test("with nothing set up, DuckDuckGo's page is read, less its advertisements", async () => {
  const html = `<a class="result__a" href="https://duckduckgo.com/y.js?ad_domain=x">Ad</a><a class="result__snippet">Buy</a>
    <h2><a class="result__a" href="//duckduckgo.com/l/?uddg=${encodeURIComponent(url)}&amp;rut=1"><b>Bun</b> &amp; co</a></h2>
    <a class="result__snippet" href="#">It&#x27;s &lt;<b>fast</b>&gt;</a>`;
  expect(await search({}, new Response(html))).toMatchObject({
    text: EXPECTED,
    request: { url: "https://html.duckduckgo.com/html/", method: "POST", body: "q=a%26b+c" },
  });
});

test("a Brave key selects Brave", async () => {
  const results = [{ title: "Bun &amp; co", url, description: "It&#x27;s <strong>&lt;fast&gt;</strong>" }];
  expect(await search({ brave_api_key: "k" }, Response.json({ web: { results } }))).toMatchObject({
    text: EXPECTED,
    request: {
      url: "https://api.search.brave.com/res/v1/web/search?q=a%26b+c",
      headers: { "x-subscription-token": "k" },
    },
  });
});

test("a named backend wins over auto's order", async () => {
  const web = { search_backend: "tavily", brave_api_key: "other", tavily_api_key: "k" };
  expect(await search(web, Response.json(plainResults))).toMatchObject({
    text: EXPECTED,
    request: {
      url: "https://api.tavily.com/search",
      body: '{"query":"a&b c","max_results":10}',
      headers: { authorization: "Bearer k" },
    },
  });
});

test("a SearXNG address selects SearXNG", async () => {
  expect(await search({ searxng_url: "https://s.test/searx/" }, Response.json(plainResults))).toMatchObject({
    text: EXPECTED,
    request: { url: "https://s.test/searx/search?q=a%26b+c&format=json" },
  });
});

test.each([
  [{ allowed_domains: ["bun.test"] }, EXPECTED],
  [{ allowed_domains: ["un.test"] }, "No results. Try fewer or other words."],
  [{ blocked_domains: ["BUN.test"] }, "No results. Try fewer or other words."],
])("results are filtered by %j", async (input, expected) => {
  expect((await search({ tavily_api_key: "k" }, Response.json(plainResults), input)).text).toBe(expected);
});

test.each([
  ["a rate limit", {}, new Response("", { status: 202 }), "HTTP 202"],
  ["a challenge page", {}, new Response("<p>Are you human?</p>"), "not a list of results"],
  ["a refused format", { searxng_url: "https://s.test" }, new Response("", { status: 403 }), "search.formats"],
  ["a missing key", { search_backend: "brave" }, new Response(), "needs web.brave_api_key"],
])("%s is an error, never an empty list", async (_, web, reply, message) => {
  expect(await search(web, reply)).toMatchObject({ status: "failed", text: expect.stringContaining(message) });
});
