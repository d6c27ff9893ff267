import * as z from "zod";
import { agentSettings } from "./schema/agent.ts";
import { extensionSettings } from "./schema/extensions.ts";
import { generalSettings } from "./schema/general.ts";
import { goalSettings } from "./schema/goal.ts";
import { guardrailSettings } from "./schema/guardrails.ts";
import { historySettings } from "./schema/history.ts";
import { hookSettings } from "./schema/hooks.ts";
import { ideSettings } from "./schema/ide.ts";
import { mcpSettings } from "./schema/mcp.ts";
import { memorySettings } from "./schema/memory.ts";
import { modelSettings } from "./schema/models.ts";
import { optimizeSettings } from "./schema/optimize.ts";
import { permissionSettings } from "./schema/permissions.ts";
import { runSettings } from "./schema/runs.ts";
import { shellSettings } from "./schema/shell.ts";
import { spendSettings } from "./schema/spend.ts";
import { subagentSettings } from "./schema/subagents.ts";
import { terminalSettings } from "./schema/terminal.ts";
import { toolSettings } from "./schema/tools.ts";
import { voiceSettings } from "./schema/voice.ts";

export const settingsSchema = z.strictObject({
  ...modelSettings,
  ...agentSettings,
  ...subagentSettings,
  ...runSettings,
  ...spendSettings,
  ...optimizeSettings,
  ...toolSettings,
  ...shellSettings,
  ...permissionSettings,
  ...historySettings,
  ...guardrailSettings,
  ...goalSettings,
  ...extensionSettings,
  ...hookSettings,
  ...mcpSettings,
  ...memorySettings,
  ...terminalSettings,
  ...voiceSettings,
  ...ideSettings,
  ...generalSettings,
});

export type Settings = z.output<typeof settingsSchema>;
