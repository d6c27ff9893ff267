import { MODES } from "../../protocol/call.ts";
import type { Flag } from "../flag.ts";
import { absolute, override, setting, toolList } from "../values.ts";
import { field, on, switchSetting } from "./effects.ts";

export const permissions: Flag[] = [
  {
    names: ["full-auto"],
    summary: "Short for --mode auto --sandbox workspace-write",
    apply(plan) {
      override(plan, "mode", "auto");
      override(plan, "sandbox", { enabled: true, read_only: false });
    },
  },
  {
    names: ["mode", "permission-mode"],
    value: "mode",
    choices: MODES,
    synonyms: { manual: "default", bypass: "bypassPermissions" },
    summary: "What may run without asking",
    apply: setting("mode"),
  },
  {
    names: ["dangerously-skip-permissions", "yolo"],
    summary: "Run every call without asking; deny rules still hold",
    apply: switchSetting("mode", "bypassPermissions"),
  },
  {
    names: ["allow-dangerously-skip-permissions"],
    summary: "Let the session switch to bypassPermissions later",
    apply: field("allowBypass", on),
  },
  {
    names: ["allowed-tools", "allowedTools"],
    value: "rule",
    takes: "list",
    summary: "Add allow rules",
    apply: setting("permissions.allow", toolList),
  },
  {
    names: ["disallowed-tools", "disallowedTools"],
    value: "rule",
    takes: "list",
    summary: "Add deny rules",
    apply: setting("permissions.deny", toolList),
  },
  {
    names: ["tools"],
    value: "name",
    takes: "list",
    summary: 'The built-in tools to offer: names, "" for none, or default',
    apply({ launch }, names) {
      launch.tools = names === "default" ? undefined : [...(launch.tools ?? []), ...toolList(names)];
    },
  },
  {
    names: ["add-dir"],
    value: "folder",
    takes: "list",
    completes: "folder",
    summary: "Add folders to the workspace",
    apply: setting("permissions.additional_directories", (path) => [absolute(path)]),
  },
  {
    names: ["sandbox", "s"],
    value: "policy",
    choices: ["read-only", "workspace-write", "danger-full-access"],
    summary: "Where commands may write",
    apply: setting("sandbox", (policy) => ({
      enabled: policy !== "danger-full-access",
      read_only: policy === "read-only",
    })),
  },
  {
    names: ["quiet"],
    summary: "Hide the steps and ask for one short summary; starts in auto mode unless a flag above says otherwise",
    apply(plan) {
      const { mode, sandbox } = plan.launch.overrides;
      if (mode === undefined && sandbox === undefined) override(plan, "mode", "auto");
      override(plan, "optimize.quiet", true);
    },
  },
  { names: ["trust"], summary: "Trust this project's settings for this run", apply: field("trust", on) },
  {
    names: ["restricted"],
    summary: "No shell or web tools, no files outside the workspace, no user or project settings",
    apply: field("restricted", on),
  },
];
