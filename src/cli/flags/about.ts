import { loadConfig } from "../../config/load.ts";
import { VERSION_LINE } from "../../platform/version.ts";
import type { Flag } from "../flag.ts";
import { report } from "./effects.ts";

/** They hold these flags too, so they cannot be imported before this file has run. */
const tables = (): Promise<typeof import("../flags.ts")> => import("../flags.ts");

export const about: Flag[] = [
  {
    names: ["help", "h"],
    summary: "Show this help",
    apply: report(async () => (await import("../help.ts")).helpText((await tables()).FLAG_GROUPS)),
  },
  { names: ["version", "v"], summary: "Show the version", apply: report(async () => `${VERSION_LINE}\n`) },
  {
    names: ["completions"],
    value: "shell",
    choices: ["bash", "zsh", "fish", "powershell"],
    summary: "Print a completion script",
    apply: report(async (_, shell) =>
      (await import("../completions/index.ts")).completionScript(shell, (await tables()).FLAGS),
    ),
  },
  {
    names: ["example-config"],
    summary: "Print a config.toml with every setting, commented out",
    apply: report(async () => (await import("../../config/reference.ts")).exampleConfig()),
  },
  {
    names: ["dump-config"],
    summary: "Print the settings in force, with keys masked",
    apply: report(async (launch) => (await import("../../config/dump.ts")).dumpConfig(await loadConfig(launch))),
  },
];
