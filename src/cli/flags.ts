import type { Flag } from "./flag.ts";
import { about } from "./flags/about.ts";
import { model } from "./flags/model.ts";
import { output } from "./flags/output.ts";
import { permissions } from "./flags/permissions.ts";
import { sdk } from "./flags/sdk.ts";
import { server } from "./flags/server.ts";
import { sessions } from "./flags/sessions.ts";
import { settings } from "./flags/settings.ts";

/** By heading. Flags apply in this order, so a shorthand stands before the flags that refine it. */
export const FLAG_GROUPS: Record<string, Flag[]> = {
  Output: output,
  Model: model,
  Permissions: permissions,
  Sessions: sessions,
  Settings: settings,
  "Agent SDK": sdk,
  "For serve and web": server,
  About: about,
};

export const FLAGS: readonly Flag[] = Object.values(FLAG_GROUPS).flat();
