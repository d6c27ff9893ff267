import type { View } from "../../src/protocol/view.ts";
import { bareText } from "../../src/view/bare.ts";
import { App, type AppOptions, type LocalSession, type Reply } from "../support/index.ts";

/** The scripted models at $10 and $1 for a million prompt tokens. */
export function pricedApp({ config = "", ...options }: AppOptions & { config?: string } = {}): App {
  const prices = (provider: string): string =>
    `[pricing."${provider}/big"]\ninput = 10\noutput = 50\ncached_input = 1\n[pricing."${provider}/small"]\ninput = 1\noutput = 5\n`;
  return new App({ models: ["big", "small"], ...options, config: ({ provider }) => `${config}\n${prices(provider)}` });
}

/** A reply for which the big model charges this much. */
export function costing(usd: number, reply: Reply = { text: "Done." }): Reply {
  return { ...reply, usage: { input: Math.round(usd * 100_000), output: 0 } };
}

/** Runs a command and gives what it showed, with single spaces. */
export async function shown(session: LocalSession, command: string): Promise<string> {
  const { problem } = await session.submit(command);
  return problem?.message ?? bareText(session.views.at(-1) as View).replace(/ +/g, " ");
}
