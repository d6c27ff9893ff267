import * as z from "zod";
import { VERSION } from "../../../platform/version.ts";
import { type Route, route } from "../route.ts";
import { nativeRoutes } from "./native.ts";
import { sessionRoutes } from "./sessions.ts";
import { turnRoutes } from "./turns.ts";

const health = route({
  method: "GET",
  path: "/health",
  name: "health",
  summary: "Whether the server is up",
  open: true,
  reply: z.object({ ok: z.literal(true), version: z.string() }),
  handle: () => ({ ok: true as const, version: VERSION }),
});

export const ROUTES: readonly Route[] = [health, ...sessionRoutes, ...turnRoutes, ...nativeRoutes];
