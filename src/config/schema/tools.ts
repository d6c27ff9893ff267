import * as z from "zod";

function afterEditTable(tool: string, timeoutSecs: number) {
  return z
    .strictObject({
      auto: z
        .boolean()
        .default(false)
        .describe(`Where no command matches, run the ${tool} that the project is set up for`),
      commands: z
        .record(z.string().min(1), z.string())
        .default({})
        .describe(`The ${tool} to run after an edit, by glob; {file} stands for the file`),
      timeout_secs: z.number().positive().default(timeoutSecs).describe(`How long the ${tool} may take`),
    })
    .prefault({});
}

export const toolSettings = {
  apply_patch_tool: z.boolean().default(false).describe("Offer the apply_patch tool, for models trained on it"),
  web: z
    .strictObject({
      search_backend: z
        .enum(["auto", "duckduckgo", "brave", "tavily", "searxng"])
        .default("auto")
        .describe(
          "Where WebSearch looks; auto takes the first of brave, tavily and searxng that is set up, else duckduckgo",
        ),
      brave_api_key: z.string().optional().describe("Key for the Brave Search API"),
      tavily_api_key: z.string().optional().describe("Key for the Tavily API"),
      searxng_url: z.string().optional().describe("Address of a SearXNG instance that has the json format turned on"),
      fetch_max_chars: z.int().positive().default(30_000).describe("Most characters of a page in one WebFetch result"),
    })
    .prefault({}),
  format: afterEditTable("formatter", 15),
  lint: afterEditTable("linter", 60),
};
