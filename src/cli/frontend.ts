import { loadConfig } from "../config/load.ts";
import { withheldWarning } from "../config/trust.ts";
import { writeErr } from "../platform/stdio.ts";
import { printable } from "../platform/text.ts";
import type { Frontend } from "../protocol/client.ts";
import type { Launch } from "../protocol/launch.ts";
import type { Plan } from "./flag.ts";

const EVERY_QUESTION: Launch["attends"] = ["confirm", "select", "input", "permission"];

/** Loads the one frontend that this run needs, and completes the launch for it. */
export async function chooseFrontend(plan: Plan): Promise<{ frontend: Frontend; launch: Launch }> {
  const { launch, command, frontend: named } = plan;
  const headless = async (): ReturnType<typeof chooseFrontend> => ({
    frontend: (await import("../frontends/print/index.ts")).print,
    launch,
  });
  if (!command && (named === "print" || (!named && launch.outputFormat))) return headless();

  // Not before: this loads Node's streams, which print mode does without.
  const { isatty } = await import("node:tty");
  const typed = isatty(0);
  if (command) {
    if (command.name !== "trust") await warnOfSettings(launch);
    const { subcommand } = await import("../frontends/plain/subcommand.ts");
    return {
      frontend: subcommand(command),
      launch: { ...launch, frontend: "plain", attends: typed ? EVERY_QUESTION : ["input"] },
    };
  }
  if (!named && !(typed && isatty(1))) return headless();

  const attends = typed ? EVERY_QUESTION : [];
  return {
    frontend: (await import("../frontends/plain/index.ts")).plain,
    launch: { ...launch, frontend: "plain", attends },
  };
}

/** A session gives these as it starts, but a subcommand's never does. */
async function warnOfSettings(launch: Launch): Promise<void> {
  const config = await loadConfig(launch);
  for (const warning of [config.warnings, withheldWarning(config) ?? []].flat())
    writeErr(`Warning: ${printable(warning)}\n`);
}
