import { mergeValues } from "../../config/merge.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { checksFor } from "./checks.ts";

const CHOICES = new Map<string, JsonObject>([
  ["on", { enabled: true }],
  ["off", { enabled: false }],
  ["full", { enabled: true, scope: "full" }],
  ["related", { enabled: true, scope: "related" }],
]);

export const verifyCommand: Command = {
  name: "verify",
  args: "[on|off|full|related]",
  summary: "Show or set whether answers must pass the project's checks",
  duringTurn: (args) => args === "",
  async run({ args, session, show }) {
    const guardrails = CHOICES.get(args.toLowerCase());
    if (args && !guardrails) throw new Failure(`"${args}" is not a choice.`, { fix: "Use on, off, full or related." });
    if (guardrails)
      await session.reconfigure({ overrides: mergeValues(session.runtime.config.launch.overrides, { guardrails }) });

    const { config } = session.runtime;
    const { enabled, scope, max_attempts, timeout_secs, protect_tests, oracle } = config.settings.guardrails;
    const checks = checksFor(config).map(({ command }) => ["Check", command]);
    show({
      kind: "table",
      rows: [
        ["Verification", enabled ? `on, ${scope === "full" ? "all" : "related"} tests` : "off"],
        ...(checks.length > 0 ? checks : [["Check", "none found: set guardrails.checks"]]),
        ["Limits", `${max_attempts} attempts, ${timeout_secs} s for each check`],
        ["Test guard", protect_tests ? "on" : "off"],
        ["Oracle review", oracle ? "on" : "off"],
      ],
    });
  },
};
