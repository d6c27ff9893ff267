import { BlockList, isIP } from "node:net";

const variable = (name: string): string => process.env[name] || process.env[name.toUpperCase()] || "";

/** The HTTP proxy that the environment names for a host, read as Bun reads it. */
export function upstreamProxy(scheme: "http" | "https", host: string, port: number): URL | undefined {
  const exempt = variable("no_proxy")
    .toLowerCase()
    .split(/[\s,]+/);
  if (exempt.some((entry) => entry && covers(entry, host, port))) return undefined;
  const named = variable(`${scheme}_proxy`) || variable("all_proxy");
  const url = URL.parse(named.includes("://") ? named : `http://${named}`);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** An entry of NO_PROXY is `*`, a domain or an address with or without a port, or a block of addresses. */
function covers(entry: string, host: string, port: number): boolean {
  const [, withoutPort = entry, only] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (only && Number(only) !== port) return false;
  const [name = "", bits] = withoutPort.replace(/^\*?\.|[[\]]/g, "").split("/");
  if (name === "*") return true;
  const version = isIP(host);
  if (!version) return host === name || host.endsWith(`.${name}`);
  const [family, width] = version === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  if (isIP(name) !== version || (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width))) return false;
  const block = new BlockList();
  block.addSubnet(name, Number(bits ?? width), family);
  return block.check(host, family);
}
