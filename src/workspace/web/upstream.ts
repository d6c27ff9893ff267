const variable = (name: string): string => process.env[name] || process.env[name.toUpperCase()] || "";

/** The HTTP proxy that the environment names for a host, read as Bun and curl read it. */
export function upstreamProxy(scheme: "http" | "https", host: string): URL | undefined {
  const exempt = variable("no_proxy")
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ""));
  if (exempt.some((entry) => entry === "*" || entry === host || (entry && host.endsWith(`.${entry}`))))
    return undefined;
  const named = variable(`${scheme}_proxy`) || variable("all_proxy");
  const url = URL.parse(named.includes("://") ? named : `http://${named}`);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}
