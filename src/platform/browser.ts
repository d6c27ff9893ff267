import { launchable } from "./programs.ts";
import { MACOS, WINDOWS } from "./system.ts";

/** Opens an address with `$BROWSER`, or the system's choice. Throws if there is no such program. */
export function openLink(url: string): void {
  const usual = WINDOWS ? "explorer" : MACOS ? "open" : "xdg-open";
  const { argv, env } = launchable([process.env.BROWSER || usual, url]);
  Bun.spawn(argv, {
    env,
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  }).unref();
}
