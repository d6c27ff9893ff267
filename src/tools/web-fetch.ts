import * as z from "zod";
import { defineTool, type Tool } from "../agent/tool.ts";
import { webUrl } from "../workspace/web/url.ts";

export const webFetchTool: Tool = defineTool({
  name: "WebFetch",
  description: "Fetch a URL. Gives a web page as Markdown, a PDF as text, or an image. Long pages come in parts.",
  category: "other",
  schema: z.object({
    url: z.string(),
    offset: z.int().min(0).optional().describe("Character to continue from"),
    // The model gets the page itself, so there is no second model to prompt.
    prompt: z.string().optional().meta({ unlisted: true }),
  }),
  label: ({ url }) => url,
  access: ({ url }) => [{ kind: "fetch", url: webUrl(url).href }],
  run: async ({ url, offset = 0 }, context) =>
    (await import("./web-fetch-run.ts")).runWebFetch(webUrl(url), offset, context),
});
