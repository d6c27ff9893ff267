import * as z from "zod";

const usd = z.number().positive();

const rate = z.number().nonnegative();

export const spendSettings = {
  pricing: z
    .record(
      z.string(),
      z.strictObject({
        input: rate.describe("US dollars for a million prompt tokens"),
        output: rate.describe("For a million reply tokens"),
        cached_input: rate.optional().describe("For a million tokens read from the cache; as input when unset"),
        cache_write: rate.optional().describe("For a million tokens written to the cache; as input when unset"),
      }),
    )
    .default({})
    .describe("Prices by provider/model, which win over the built-in ones"),
  spend: z
    .strictObject({
      session_usd: usd.optional().describe("Budget for one session, subagents included, in US dollars"),
      day_usd: usd.optional().describe("Budget for a calendar day, over all sessions"),
      month_usd: usd.optional().describe("Budget for a calendar month, over all sessions"),
      max_cost_usd: usd.optional().describe("Another name for session_usd"),
      max_cost_usd_per_day: usd.optional().describe("Another name for day_usd"),
      confirm_over_usd: usd.default(2).describe("Ask before parallel agents, a team or a loop likely to cost more"),
      confirm_over_tokens: z.int().positive().default(5_000_000).describe("The same, where the price is unknown"),
      cheap_model: z.string().optional().describe("The cheaper model that is offered for subagents"),
      limit_agents: z.int().positive().default(2).describe("The cap on parallel agents that is offered"),
      non_interactive: z
        .enum(["warn", "stop"])
        .default("warn")
        .describe("What happens to costly work when nobody can be asked"),
      notices: z.boolean().default(true).describe("Point out costly patterns, once each in a session"),
      parallel_agents: z.int().positive().default(4).describe("Notice at this many agents at once"),
      repeated_reads: z.int().min(2).default(3).describe("Notice when an unchanged file is read this often"),
      resent_context_percent: z
        .number()
        .positive()
        .max(100)
        .default(50)
        .describe("Notice when each request sends this share of the context window again"),
      burn_usd_per_min: usd.default(0.5).describe("Notice when spending is faster than this"),
    })
    .prefault({}),
};
