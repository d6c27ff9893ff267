import { BlockList, isIPv4 } from "node:net";

function subnets(family: "ipv4" | "ipv6", ranges: string): BlockList {
  const list = new BlockList();
  for (const range of ranges.split(/\s+/)) {
    const [network = "", bits] = range.split("/");
    list.addSubnet(network, Number(bits), family);
  }
  return list;
}

/** IANA's special-purpose ranges, with multicast and the reserved block. */
const SPECIAL_V4 = subnets(
  "ipv4",
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
   192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`,
);
const GLOBAL_V6 = subnets("ipv6", "2000::/3");
/** Tunnels, which carry an IPv4 address inside, and the documentation ranges. */
const SPECIAL_V6 = subnets("ipv6", "2001::/23 2001:db8::/32 2002::/16 3fff::/20");

/** Whether an IP address is on the open internet, and so not this machine, its network or a cloud's metadata. */
export function isPublicAddress(address: string): boolean {
  if (isIPv4(address)) return !SPECIAL_V4.check(address, "ipv4");
  return GLOBAL_V6.check(address, "ipv6") && !SPECIAL_V6.check(address, "ipv6");
}
