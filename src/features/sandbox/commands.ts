import { withTilde } from "../../platform/paths.ts";
import { Failure, problemText } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { confiner, policyOf } from "./confinement.ts";
import { describeSandbox, isManaged, networkSetting, probe, sandboxState, wantsSandbox } from "./state.ts";

export const sandboxCommand: Command = {
  name: "sandbox",
  args: "[on|off]",
  summary: "Show what the sandbox allows, or switch it for this session",
  duringTurn: true,
  async run({ agent: { runtime }, args, show }) {
    const choice = args.toLowerCase();
    if (!["", "on", "off"].includes(choice))
      throw new Failure(`/sandbox does not know "${args}".`, { fix: "Use /sandbox, /sandbox on or /sandbox off." });
    if (choice === "off" && isManaged(runtime))
      throw new Failure("Managed settings keep the sandbox on.", { fix: "Ask whoever manages this machine." });
    const state = runtime.use(sandboxState);
    if (choice) state.toggled = choice === "on";
    // The user may just have applied the fix.
    state.probes.clear();

    const rows = [["Sandbox", await describeSandbox(runtime)]];
    const { problem } = wantsSandbox(runtime) ? await probe(runtime) : {};
    if (problem) rows.push(["Cause", problemText(problem)]);
    else if (wantsSandbox(runtime)) {
      const { workspace, readOnly, allowWrite, denyRead, allowSshAgent } = policyOf(runtime);
      const { denied_domains } = runtime.config.settings.sandbox;
      const listed = networkSetting(runtime) === "allowlist" ? runtime.use(confiner).hosts.allowed : [];
      const lists: [string, string[]][] = [
        ["Writable", [...(readOnly ? [] : workspace), ...allowWrite, "temporary folders", "package caches"]],
        ["Read-only", ["everything else", "git's hooks and config", "agents' settings"]],
        [
          "Hidden",
          ["credential stores", "container sockets", ...(allowSshAgent ? [] : ["the SSH agent"]), ...denyRead],
        ],
        ["Allowed hosts", listed],
        ["Denied hosts", denied_domains],
      ];
      for (const [name, items] of lists) if (items.length > 0) rows.push([name, items.map(withTilde).join(", ")]);
    }
    show({ kind: "table", rows });
  },
};
