import { isatty } from "node:tty";
import type { LocalHost } from "../app/host.ts";
import type { Config } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { withheldWarning } from "../config/trust.ts";
import { writeErr } from "../platform/stdio.ts";
import { printable } from "../platform/text.ts";
import type { Frontend } from "../protocol/client.ts";
import { EVERY_QUESTION } from "../protocol/interaction.ts";
import type { FrontendName, Launch } from "../protocol/launch.ts";
import type { Plan } from "./flag.ts";
import { SERVERS } from "./servers.ts";

type SessionFrontend = Exclude<FrontendName, "http" | "acp">;

const FRONTENDS: Record<SessionFrontend, () => Promise<Frontend>> = {
  print: async () => (await import("../frontends/print/index.ts")).print,
  plain: async () => (await import("../frontends/plain/index.ts")).plain,
  tui: async () => (await import("../frontends/tui/index.ts")).tui,
};

/** Loads the one frontend that this run needs, and completes the launch for it. */
export async function chooseFrontend(plan: Plan, host: LocalHost): Promise<{ frontend: Frontend; launch: Launch }> {
  const { launch, command } = plan;
  const server = SERVERS.find(({ name }) => name === command?.name);
  if (server) {
    // A broken setting is reported now, and not to the first client.
    if (server.frontend === "http") warnOfSettings(await loadConfig(launch));
    const { serverHost } = await import("../app/server-host.ts");
    return {
      frontend: (_, given) => server.run(serverHost(host, given), given, plan.listen ?? {}),
      launch: { ...launch, frontend: server.frontend },
    };
  }
  if (command?.name === "attach" && command.words.length === 1 && isatty(0) && isatty(1)) {
    const chosen = await chooseFrontend({ ...plan, command: undefined }, host);
    return { ...chosen, frontend: (await import("./attach.ts")).attached(chosen.frontend, command.words[0] ?? "") };
  }
  if (command) {
    const { despiteSettings, converses } = command;
    const attends: Launch["attends"] = isatty(0) ? EVERY_QUESTION : converses ? [] : ["input"];
    const complete: Launch = { ...launch, despiteSettings, frontend: "plain", attends };
    // A session that starts gives the warnings itself.
    if (command.name !== "trust" && !converses && !despiteSettings) warnOfSettings(await host.preload(complete));
    const { subcommand } = await import("../frontends/plain/subcommand.ts");
    return { frontend: subcommand(command), launch: complete };
  }
  if (launch.initOnly) return { frontend: startAndQuit, launch: { ...launch, frontend: "print", attends: [] } };
  const name = plan.frontend ?? impliedFrontend(launch);
  const complete: Launch = { ...launch, frontend: name, attends: name !== "print" && isatty(0) ? EVERY_QUESTION : [] };
  if (name === "tui" && (await host.preload(complete)).settings.screen_reader)
    return chooseFrontend({ ...plan, frontend: "plain" }, host);
  return { frontend: await FRONTENDS[name](), launch: complete };
}

const startAndQuit: Frontend = async (host, launch) => {
  const { noteEvent } = await import("../frontends/print/notes.ts");
  const client = await host.open(launch);
  client.subscribe(0, (event) => noteEvent(event, false));
  await client.send("start");
  await client.send("close");
  return 0;
};

function impliedFrontend(launch: Launch): SessionFrontend {
  if (launch.outputFormat || launch.jsonSchema || !isatty(0) || !isatty(1)) return "print";
  return process.env.TERM === "dumb" ? "plain" : "tui";
}

/** A session gives these as it starts, but a subcommand's never does. */
function warnOfSettings(config: Config): void {
  for (const warning of [config.warnings, withheldWarning(config) ?? []].flat())
    writeErr(`Warning: ${printable(warning)}\n`);
}
