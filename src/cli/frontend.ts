import type { Frontend } from "../protocol/client.ts";
import type { Launch } from "../protocol/launch.ts";
import type { Plan } from "./flag.ts";

/** Loads the one frontend that this run needs, and completes the launch for it. */
export async function chooseFrontend({ launch }: Plan): Promise<{ frontend: Frontend; launch: Launch }> {
  return { frontend: (await import("../frontends/print/index.ts")).print, launch };
}
