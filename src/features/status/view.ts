import type { Agent } from "../../agent/agent.ts";
import { currentBranch } from "../../platform/git.ts";
import { withTilde } from "../../platform/paths.ts";
import { VERSION } from "../../platform/version.ts";
import type { View } from "../../protocol/view.ts";
import { percent, tokenCount } from "../../view/format.ts";
import { costText } from "../../view/money.ts";
import { usageLine } from "../cost/tables.ts";
import { chosenModel } from "../models/choice.ts";
import { describeSandbox } from "../sandbox/state.ts";
import { sessionSpend } from "../spend/purse.ts";

export async function statusView(agent: Agent): Promise<View> {
  const { runtime } = agent;
  const model = chosenModel(agent);
  const [sandbox, window] = await Promise.all([describeSandbox(runtime), model?.window()]);
  const { mode, quiet, cwd, sessionId, title, think, effort, mcpServers } = runtime.status;
  const spend = sessionSpend(runtime);
  const used = agent.contextTokens();
  const dotted = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(" · ");
  const rows = [
    [
      "Model",
      model ? dotted(model.spec, `thinking ${think ? "on" : "off"}`, effort && `${effort} effort`) : "none chosen",
    ],
    ["Provider", model?.server.label],
    [
      "Credential",
      model && (model.server.credential?.source ?? (model.local ? "none needed" : "none found; use /login")),
    ],
    ["Mode", dotted(mode, quiet && "quiet")],
    ["Sandbox", sandbox],
    ["Folder", withTilde(cwd)],
    ["Branch", currentBranch(runtime.config.root)],
    ["Editor", runtime.status.ide?.name],
    ["Context", window && `${tokenCount(used)} of ${tokenCount(window)} tokens (${percent(used, window)})`],
    ["Session", sessionId],
    ["Title", title],
    ["Usage", spend.requests > 0 ? usageLine(spend) : "no request yet"],
    ["Cost", costText(spend)],
    ...(mcpServers.length === 0
      ? [["MCP", "no servers"]]
      : mcpServers.map(({ name, status }) => ["MCP", `${name}: ${status}`])),
  ];
  return { kind: "table", title: `Chanto ${VERSION}`, rows: rows.filter((row): row is string[] => Boolean(row[1])) };
}
