import type { Mode } from "../protocol/call.ts";
import type { ThemeKey } from "./theme/keys.ts";

export const MODE_LOOKS: Record<Mode, { label: string; color: ThemeKey }> = {
  default: { label: "default", color: "border" },
  acceptEdits: { label: "accept edits", color: "accept_edits" },
  plan: { label: "plan", color: "info" },
  auto: { label: "auto", color: "auto_mode" },
  dontAsk: { label: "don't ask", color: "warning" },
  bypassPermissions: { label: "bypass permissions", color: "error" },
};

export const MODE_MEANINGS: Record<Mode, string> = {
  default: "asks before edits and commands",
  acceptEdits: "edits the workspace, and asks before commands",
  plan: "reads and plans, and changes nothing",
  auto: "edits the workspace, and has a model review commands",
  dontAsk: "denies whatever would ask",
  bypassPermissions: "never asks; only deny rules hold",
};

/** The share of the context from which its use is marked. */
export const CONTEXT_WARNING = 0.7;
