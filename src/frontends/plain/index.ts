import type { Frontend } from "../../protocol/client.ts";

/** The line-based interface: a conversation where somebody is typing, and a script where input is piped. */
export const plain: Frontend = async (host, launch) => {
  const client = await host.open(launch);
  const run = launch.attends.length > 0 ? (await import("./repl.ts")).repl : (await import("./script.ts")).runScript;
  return run(client, launch.prompt);
};
