import * as z from "zod";
import { VERSION } from "../../../platform/version.ts";
import { anyObject } from "../events.ts";
import { describeApi } from "../openapi.ts";
import { type Route, route } from "../route.ts";
import { checkpointRoutes } from "./checkpoints.ts";
import { nativeRoutes } from "./native.ts";
import { runRoutes } from "./runs.ts";
import { sessionRoutes } from "./sessions.ts";
import { turnRoutes } from "./turns.ts";
import { voiceRoutes } from "./voice.ts";

const health = route({
  method: "GET",
  path: "/health",
  name: "health",
  summary: "Whether the server is up",
  access: "open",
  reply: z.object({ ok: z.literal(true), version: z.string() }),
  handle: () => ({ ok: true as const, version: VERSION }),
});

const openapi = route({
  method: "GET",
  path: "/openapi.json",
  name: "openapi",
  summary: "This description",
  reply: anyObject,
  handle: () => describeApi(ROUTES),
});

export const ROUTES: readonly Route[] = [
  health,
  openapi,
  ...sessionRoutes,
  ...turnRoutes,
  ...checkpointRoutes,
  ...runRoutes,
  ...voiceRoutes,
  ...nativeRoutes,
];
