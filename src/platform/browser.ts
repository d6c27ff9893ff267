/** Opens an address with `$BROWSER`, or the system's choice. Throws if there is no such program. */
export function openLink(url: string): void {
  const usual = process.platform === "win32" ? "explorer" : process.platform === "darwin" ? "open" : "xdg-open";
  Bun.spawn([process.env.BROWSER || usual, url], {
    env: process.env,
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  }).unref();
}
