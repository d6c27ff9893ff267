import { type Call, Denied } from "../../agent/policy.ts";
import { realPath } from "../../permissions/paths.ts";

/** For each call, the paths that were judged and where they led then. */
export const judgedPlaces = new WeakMap<Call, Map<string, string>>();

/** A link can be made or changed while a question is open. */
export function refuseMovedPaths(call: Call): void {
  for (const [path, real] of judgedPlaces.get(call) ?? []) {
    const now = realPath(path);
    if (now !== real)
      throw new Denied(`${path} led to ${real} when the call was checked, and leads to ${now} now.`, {
        fix: "Nothing was run. Make the call again to have it checked anew.",
      });
  }
}
