import * as z from "zod";
import { defineTool, type Tool } from "../agent/tool.ts";
import { oneLine, plural } from "../platform/text.ts";

const SNIPPET_WIDTH = 400;
const domains = z.array(z.string()).optional().meta({ unlisted: true });

export const webSearchTool: Tool = defineTool({
  name: "WebSearch",
  description: "Search the web. Gives titles, URLs and snippets; read a result with WebFetch.",
  category: "other",
  schema: z.object({ query: z.string().min(1), allowed_domains: domains, blocked_domains: domains }),
  label: ({ query }) => query,
  access: () => [{ kind: "web-search" }],
  async run({ query, allowed_domains = [], blocked_domains = [] }, { agent, callId, signal }) {
    const started = performance.now();
    const { systemNetwork } = await import("../workspace/web/network.ts");
    const { fromDomains, searchWeb } = await import("../workspace/web/search.ts");
    const sites = allowed_domains.map((domain) => `site:${domain}`).join(" OR ");
    const found = await searchWeb(`${query} ${sites}`.trim(), agent.settings.web, agent.use(systemNetwork), signal);
    const results = fromDomains(found, allowed_domains, blocked_domains).map(({ title, url, snippet }) => ({
      title: oneLine(title, SNIPPET_WIDTH),
      url,
      snippet: oneLine(snippet, SNIPPET_WIDTH),
    }));
    const durationSeconds = Math.round(performance.now() - started) / 1000;
    return {
      content:
        results.map(({ title, url, snippet }) => `${title}\n${url}\n${snippet}`.trim()).join("\n\n") ||
        "No results. Try fewer or other words.",
      display: {
        summary: plural(results.length, "result"),
        data: { query, results: [{ tool_use_id: callId, content: results }], durationSeconds },
      },
    };
  },
});
