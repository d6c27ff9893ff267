import type { Scenario } from "../scenario.ts";
import { extensions } from "./extensions.ts";
import { flags } from "./flags.ts";
import { hooks } from "./hooks.ts";
import { permissions } from "./permissions.ts";
import { sdk } from "./sdk.ts";
import { sessions } from "./sessions.ts";

export const SCENARIOS: Scenario[] = Object.entries({ flags, permissions, sessions, hooks, extensions, sdk }).flatMap(
  ([group, scenarios]) => scenarios.map((scenario) => ({ ...scenario, name: `${group}: ${scenario.name}` })),
);
