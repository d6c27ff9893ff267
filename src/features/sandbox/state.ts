import type { Runtime } from "../../agent/runtime.ts";

/** Whether commands run in a working sandbox now. */
export async function willSandbox(_runtime: Runtime): Promise<boolean> {
  return false;
}
