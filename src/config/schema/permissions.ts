import { z } from "zod";
import { MODES } from "../../protocol/call.ts";

export const permissionSettings = {
  mode: z.enum(MODES).default("default").describe("Permission mode at start"),
};
