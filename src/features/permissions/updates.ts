import type { Agent } from "../../agent/agent.ts";
import { settingsFile } from "../../config/files.ts";
import { valueAt } from "../../config/merge.ts";
import { readTable } from "../../config/read.ts";
import { saveSetting } from "../../config/write.ts";
import { realPath } from "../../permissions/paths.ts";
import type { Effect } from "../../permissions/rules.ts";
import { resolvePath } from "../../platform/paths.ts";
import type { PermissionUpdate } from "../../protocol/interaction.ts";
import { problemText, toProblem } from "../../protocol/problem.ts";
import { grants, savedRulesFile } from "./grants.ts";
import { chooseMode } from "./mode.ts";
import { changeSavedRules } from "./saved.ts";

/** Makes the changes that a program sent with its approval. One that cannot be made is a warning. */
export async function applyUpdates(agent: Agent, updates: PermissionUpdate[] = []): Promise<void> {
  for (const update of updates) {
    await apply(agent, update).catch((error: unknown) =>
      agent.runtime.notify("warning", `${update.type} was not applied: ${problemText(toProblem(error))}`),
    );
  }
}

async function apply(agent: Agent, update: PermissionUpdate): Promise<void> {
  const { runtime } = agent;
  const granted = grants(runtime);
  if (update.type === "setMode") return void (await chooseMode(agent, update.mode));
  if ("directories" in update) {
    for (const folder of update.directories.map((one) => realPath(resolvePath(runtime.config.cwd, one))))
      update.type === "addDirectories" ? granted.addFolder(folder) : granted.removeFolder(folder);
    return;
  }

  const { type, behavior: effect, destination } = update;
  const { root, launch } = runtime.config;
  const texts = update.rules.map(
    ({ toolName, ruleContent }) => granted.parse(effect, ruleContent ? `${toolName}(${ruleContent})` : toolName).text,
  );
  const saves = !launch.restricted && destination.endsWith("Settings");
  const forUser = destination === "userSettings";
  const before = !saves
    ? granted.sessionRules(effect)
    : rulesIn(forUser ? readTable(settingsFile("user", root))?.permissions : readTable(savedRulesFile(root)), effect);
  const dropped: string[] = { addRules: [], removeRules: texts, replaceRules: before }[type];
  const added = type === "removeRules" ? [] : texts;
  const after = [...new Set([...before.filter((rule) => !dropped.includes(rule)), ...added])];

  for (const text of dropped) granted.removeFromSession(text, effect);
  if (!saves) for (const text of added) granted.addForSession(effect, text);
  else if (!forUser) changeSavedRules(runtime, effect, () => after);
  else {
    saveSetting("user", ["permissions", effect], after);
    granted.replaceInFile(settingsFile("user", root), effect, after);
  }
}

function rulesIn(table: unknown, effect: Effect): string[] {
  return [valueAt(table, [effect]) ?? []].flat().map((rule) => String(rule).trim());
}
