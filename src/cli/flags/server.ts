import { UsageFailure } from "../../protocol/problem.ts";
import type { ServerOptions } from "../../protocol/server.ts";
import type { Flag } from "../flag.ts";

const MAX_PORT = 65535;

function option(read: (value: string, given: ServerOptions) => ServerOptions): Flag["apply"] {
  return (plan, value) => {
    plan.listen = { ...plan.listen, ...read(value, plan.listen ?? {}) };
  };
}

function port(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > MAX_PORT)
    throw new UsageFailure(`"${value}" is not a number from 0 to ${MAX_PORT}.`);
  return Number(value);
}

/** As a URL spells it: in lower case, and with brackets around an IPv6 address. */
function hostName(value: string): string {
  const url = URL.parse(`http://${/^[\da-f]*:[\da-f]*:/i.test(value) ? `[${value}]` : value}`);
  if (!url || url.port || url.href !== `http://${url.hostname}/`)
    throw new UsageFailure(`"${value}" is not a host's name or address.`);
  return url.hostname;
}

export const server: Flag[] = [
  {
    names: ["host"],
    value: "address",
    summary: "The address to listen on; 127.0.0.1 by default",
    apply: option((value) => ({ host: hostName(value) })),
  },
  {
    names: ["port"],
    value: "number",
    summary: "The port to listen on; 4141 by default, and 0 for any free one",
    apply: option((value) => ({ port: port(value) })),
  },
  {
    names: ["allow-host"],
    value: "name",
    takes: "many",
    summary: "Another name that clients reach the server by",
    apply: option((value, { allowedHosts = [] }) => ({ allowedHosts: [...allowedHosts, hostName(value)] })),
  },
  { names: ["runs"], summary: "Host background runs even off loopback", apply: option(() => ({ runs: true })) },
  { names: ["no-open"], summary: "Do not open the page in a browser", apply: option(() => ({ noOpen: true })) },
];
