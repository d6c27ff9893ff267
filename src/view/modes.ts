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

/** The share of the context from which its use is marked. */
export const CONTEXT_WARNING = 0.7;
