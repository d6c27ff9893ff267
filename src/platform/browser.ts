import { launchable } from "./programs.ts";

/** Opens an address with `$BROWSER`, or the system's choice. Throws if there is no such program. */
export function openLink(url: string): void {
  const usual = process.platform === "win32" ? "explorer" : process.platform === "darwin" ? "open" : "xdg-open";
  const { argv, env } = launchable([process.env.BROWSER || usual, url]);
  Bun.spawn(argv, {
    env,
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  }).unref();
}
