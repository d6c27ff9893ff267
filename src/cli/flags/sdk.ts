import { parseJsonTable } from "../../config/read.ts";
import type { Flag } from "../flag.ts";
import { setting, wholeNumber } from "../values.ts";
import { field } from "./effects.ts";

export const sdk: Flag[] = [
  {
    names: ["permission-prompt-tool"],
    value: "tool",
    summary: "Who answers approvals in print mode: an MCP tool, or stdio for control requests",
    apply: field("permissionPromptTool", String),
  },
  {
    names: ["permission-prompts"],
    value: "who",
    choices: ["host", "none"],
    summary: "Whether that tool is asked, or calls that need approval are denied",
    apply({ launch }, who) {
      if (who === "none") launch.permissionPromptTool = undefined;
    },
  },
  {
    names: ["max-thinking-tokens"],
    value: "count",
    summary: "0 turns reasoning off and any other count turns it on; --effort sets how much",
    apply: setting("think", (count) => count !== "0" && wholeNumber(count) > 0),
  },
  {
    names: ["thinking"],
    value: "mode",
    choices: ["adaptive", "enabled", "disabled"],
    summary: "Whether the model reasons first",
    apply: setting("think", (mode) => mode !== "disabled"),
  },
  {
    names: ["thinking-display"],
    value: "form",
    choices: ["summarized", "omitted"],
    summary: "Whether JSON output holds the reasoning's text",
    apply: field("omitThinking", (form) => form === "omitted"),
  },
  {
    names: ["managed-settings"],
    value: "json",
    summary: "Restrictions that no settings file can lift, in Claude Code's keys",
    apply: field("managedSettings", parseJsonTable),
  },
  {
    names: ["await-initialize"],
    summary: "Accepted: stream-json input always waits for its first line",
    apply() {},
  },
  {
    names: ["initialize-fields"],
    value: "a,b",
    summary: "Accepted: every field of an initialize request is read",
    apply() {},
  },
];
