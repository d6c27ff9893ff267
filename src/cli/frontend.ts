import { isatty } from "node:tty";
import type { LocalHost } from "../app/host.ts";
import { loadConfig } from "../config/load.ts";
import { withheldWarning } from "../config/trust.ts";
import { writeErr } from "../platform/stdio.ts";
import { printable } from "../platform/text.ts";
import type { Frontend } from "../protocol/client.ts";
import type { FrontendName, Launch } from "../protocol/launch.ts";
import type { Plan } from "./flag.ts";
import { SERVERS } from "./servers.ts";

type SessionFrontend = Exclude<FrontendName, "http" | "acp">;

const EVERY_QUESTION: Launch["attends"] = ["confirm", "select", "input", "permission"];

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
    if (server.frontend === "http") await warnOfSettings(launch);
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
    // A session that starts gives the warnings itself.
    if (command.name !== "trust" && !command.converses && !command.despiteSettings) await warnOfSettings(launch);
    const { subcommand } = await import("../frontends/plain/subcommand.ts");
    return {
      frontend: subcommand(command),
      launch: {
        ...launch,
        despiteSettings: command.despiteSettings,
        frontend: "plain",
        attends: isatty(0) ? EVERY_QUESTION : command.converses ? [] : ["input"],
      },
    };
  }
  if (launch.initOnly) return { frontend: startAndQuit, launch: { ...launch, frontend: "print", attends: [] } };
  const name = plan.frontend ?? (await impliedFrontend(launch));
  const attends = name !== "print" && isatty(0) ? EVERY_QUESTION : [];
  return { frontend: await FRONTENDS[name](), launch: { ...launch, frontend: name, attends } };
}

const startAndQuit: Frontend = async (host, launch) => {
  const { noteEvent } = await import("../frontends/print/notes.ts");
  const client = await host.open(launch);
  client.subscribe(0, (event) => noteEvent(event, false));
  await client.send("start");
  await client.send("close");
  return 0;
};

async function impliedFrontend(launch: Launch): Promise<SessionFrontend> {
  if (launch.outputFormat || launch.jsonSchema || !isatty(0) || !isatty(1)) return "print";
  return process.env.TERM === "dumb" || (await loadConfig(launch)).settings.screen_reader ? "plain" : "tui";
}

/** A session gives these as it starts, but a subcommand's never does. */
async function warnOfSettings(launch: Launch): Promise<void> {
  const config = await loadConfig(launch);
  for (const warning of [config.warnings, withheldWarning(config) ?? []].flat())
    writeErr(`Warning: ${printable(warning)}\n`);
}
