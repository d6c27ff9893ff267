import * as z from "zod";
import type { Settings } from "../../config/schema.ts";
import { readBody } from "../../platform/input.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { type Network, USER_AGENT, withDeadline } from "./network.ts";
import { plainText } from "./page.ts";

export interface SearchResult {
  title: string;
  url: string;
  snippet: string;
}

type WebSettings = Settings["web"];

interface Backend {
  /** The setting that it cannot do without. Its value is passed to `request`. */
  needs?: "brave_api_key" | "tavily_api_key" | "searxng_url";
  request(query: string, setting: string): { url: string; headers?: Record<string, string>; body?: string };
  parse(body: string): SearchResult[];
  /** What the user can do when it refuses. */
  advice: string;
}

const MAX_RESULTS = 10;
const MAX_BODY_BYTES = 2_000_000;

const resultList = z.array(
  z.object({ title: z.string(), url: z.string(), content: z.string().nullish(), description: z.string().nullish() }),
);

function parseResults(body: string): SearchResult[] {
  const { results } = z.object({ results: resultList }).parse(JSON.parse(body));
  return results.map(({ title, url, content }) => ({ title, url, snippet: content ?? "" }));
}

/** In the order that "auto" tries them. */
const BACKENDS: Record<Exclude<WebSettings["search_backend"], "auto">, Backend> = {
  brave: {
    needs: "brave_api_key",
    request: (q, key) => ({
      url: `https://api.search.brave.com/res/v1/web/search?${new URLSearchParams({ q })}`,
      headers: { Accept: "application/json", "X-Subscription-Token": key },
    }),
    parse(body) {
      const { web } = z.object({ web: z.object({ results: resultList }).nullish() }).parse(JSON.parse(body));
      return (web?.results ?? []).map(({ title, url, description }) => ({
        title: plainText(title),
        url,
        snippet: plainText(description ?? ""),
      }));
    },
    advice: "check web.brave_api_key and its quota",
  },
  tavily: {
    needs: "tavily_api_key",
    request: (query, key) => ({
      url: "https://api.tavily.com/search",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
      body: JSON.stringify({ query, max_results: MAX_RESULTS }),
    }),
    parse: parseResults,
    advice: "check web.tavily_api_key and its quota",
  },
  searxng: {
    needs: "searxng_url",
    request: (q, base) => ({
      url: `${base.replace(/(\/search)?\/*$/, "")}/search?${new URLSearchParams({ q, format: "json" })}`,
    }),
    parse: parseResults,
    advice: "check web.searxng_url, and that the instance lists json under search.formats",
  },
  duckduckgo: {
    request: (q) => ({
      url: "https://html.duckduckgo.com/html/",
      headers: { "Content-Type": "application/x-www-form-urlencoded" },
      body: `${new URLSearchParams({ q })}`,
    }),
    parse: parseDuckDuckGo,
    advice: "wait a while, or set web.brave_api_key, web.tavily_api_key or web.searxng_url",
  },
};

function chosenBackend(settings: WebSettings): Backend & { name: string; setting: string } {
  const chosen = Object.entries(BACKENDS).find(([name, { needs }]) =>
    settings.search_backend === "auto" ? !needs || settings[needs] : name === settings.search_backend,
  );
  const [name, backend] = chosen as [string, Backend];
  return { ...backend, name, setting: (backend.needs && settings[backend.needs]) || "" };
}

/** Where a query would go; nothing if the chosen backend is not set up. */
export function searchAddress(settings: WebSettings): string | undefined {
  const { needs, setting, request } = chosenBackend(settings);
  return needs && !setting ? undefined : request("", setting).url;
}

export async function searchWeb(
  query: string,
  settings: WebSettings,
  network: Network,
  signal: AbortSignal,
): Promise<SearchResult[]> {
  const { name, setting, needs, request, parse, advice } = chosenBackend(settings);
  if (needs && !setting) throw new Failure(`Searching with ${name} needs web.${needs}.`, { fix: "Tell the user." });

  const { url, headers, body } = request(query, setting);
  try {
    const response = await network.fetch(new URL(url), {
      method: body ? "POST" : "GET",
      headers: { "User-Agent": USER_AGENT, ...headers },
      body,
      // A redirect would carry the key to wherever it points.
      redirect: "manual",
      signal: withDeadline(signal),
    });
    const { bytes } = await readBody(response, MAX_BODY_BYTES);
    // DuckDuckGo's rate limit is a 202.
    if (response.status !== 200) throw new Error(`HTTP ${response.status}`);
    return parse(bytes.toString());
  } catch (error) {
    const isGarbled = error instanceof SyntaxError || error instanceof z.ZodError;
    const cause = isGarbled ? "its answer is not a list of results" : oneLine(toProblem(error).message, 200);
    throw new Failure(`The search with ${name} failed: ${cause}`, {
      fix: `Use WebFetch if you know a URL. The user can ${advice}.`,
    });
  }
}

/** The results whose sites are allowed and not blocked. A domain covers its subdomains. */
export function fromDomains(results: SearchResult[], allowed: string[], blocked: string[]): SearchResult[] {
  const isIn = (domains: string[], url: string): boolean =>
    domains.some((domain) => `.${URL.parse(url)?.hostname}`.endsWith(`.${domain.toLowerCase()}`));
  return results
    .filter(({ url }) => (allowed.length === 0 || isIn(allowed, url)) && !isIn(blocked, url))
    .slice(0, MAX_RESULTS);
}

function parseDuckDuckGo(html: string): SearchResult[] {
  const results: SearchResult[] = [];
  const collect = (field: "title" | "snippet"): HTMLRewriterTypes.HTMLRewriterElementContentHandlers => ({
    text({ text }) {
      const result = results.at(-1);
      if (result) result[field] += text;
    },
  });
  const startResult = (link: HTMLRewriterTypes.Element): void => {
    const href = link.getAttribute("href")?.replaceAll("&amp;", "&");
    const url = URL.parse(href ?? "", "https://duckduckgo.com");
    results.push({ title: "", url: url?.searchParams.get("uddg") ?? url?.href ?? "", snippet: "" });
  };
  new HTMLRewriter()
    .on("a.result__a", { ...collect("title"), element: startResult })
    .on(".result__snippet", collect("snippet"))
    .transform(html);
  if (results.length === 0 && !/no-results|No (more )?results/.test(html)) throw new SyntaxError("Not a results page");
  // Advertisements link through duckduckgo.com itself.
  return fromDomains(results, [], ["duckduckgo.com"]).map(({ title, url, snippet }) => ({
    title: plainText(title),
    url,
    snippet: plainText(snippet),
  }));
}
