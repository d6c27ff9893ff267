import type { PromptArgument } from "@modelcontextprotocol/client";
import type { Connection } from "../../extensions/mcp/connection.ts";
import { fromContent } from "../../extensions/mcp/content.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { qualified } from "./tools.ts";

export function promptCommands(connection: Connection): Command[] {
  return (connection.offer?.prompts ?? []).map(({ name, description, title, arguments: wanted = [] }) => ({
    name: qualified(connection.name, name),
    args: oneLine(wanted.map((one) => (one.required ? `<${one.name}>` : `[${one.name}]`)).join(" "), 100) || undefined,
    summary: oneLine(description ?? title ?? `A prompt from ${connection.name}`, 200),
    async run(context) {
      const params = { name, arguments: await argumentsFor(wanted, context) };
      const { messages } = await connection.use(context.turn.signal, (client, limits) =>
        client.getPrompt(params, limits),
      );
      await context.prompt(await fromContent(messages.map(({ content }) => content)));
    },
  }));
}

/** Words go to the arguments in order, and the last takes all that are left. A missing one is asked for. */
async function argumentsFor(wanted: PromptArgument[], { words, ask }: CommandContext): Promise<Record<string, string>> {
  const given: [string, string][] = [];
  for (const [index, { name, required, description }] of wanted.entries()) {
    const typed = index === wanted.length - 1 ? words.slice(index).join(" ") : words[index];
    const title = oneLine(description ? `${name}: ${description}` : name, 200);
    const value = typed || (required && (await ask({ kind: "input", title })));
    if (value) given.push([name, value]);
    else if (required) throw new Failure(`The prompt needs its argument ${name}.`);
  }
  return Object.fromEntries(given);
}
