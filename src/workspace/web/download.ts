import { isIP, isIPv6 } from "node:net";
import { readBody } from "../../platform/input.ts";
import type { Access } from "../../protocol/call.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { isPublicAddress } from "./address.ts";
import { type Network, USER_AGENT, withDeadline } from "./network.ts";
import { upstreamProxy } from "./upstream.ts";
import { webUrl } from "./url.ts";

export interface Download {
  /** Where the redirects ended. */
  url: URL;
  status: number;
  statusText: string;
  contentType: string;
  bytes: Buffer;
  truncated: boolean;
}

export interface DownloadOptions {
  network: Network;
  signal: AbortSignal;
  /** Throws to refuse. */
  authorize(access: Access[]): Promise<void>;
}

export const MAX_DOWNLOAD_BYTES = 10_000_000;
const MAX_REDIRECTS = 10;
const MAX_ADDRESSES = 3;
const REDIRECTS = [301, 302, 303, 307, 308];
const ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8";

/** Fetches a URL whose own host is already allowed. Other hosts, and addresses that are not public, are asked for. */
export async function download(start: URL, options: DownloadOptions): Promise<Download> {
  const allowed = new Set([start.host]);
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await connect(url, allowed, options);
    const { status, statusText, headers } = response;
    const location = REDIRECTS.includes(status) && headers.get("location");
    if (!location) {
      const body = await readBody(response, MAX_DOWNLOAD_BYTES).catch((error: unknown) => {
        throw unreachable(url, error);
      });
      return { url, status, statusText, contentType: headers.get("content-type") ?? "", ...body };
    }
    await response.body?.cancel();
    url = webUrl(location, url);
  }
  throw new Failure(`${start.href} redirects more than ${MAX_REDIRECTS} times.`, { fix: "Use another source." });
}

/** Connects to the very address that was checked, so a second DNS answer cannot send the request elsewhere. */
async function connect(url: URL, allowed: Set<string>, options: DownloadOptions): Promise<Response> {
  const { network, signal, authorize } = options;
  const hostname = url.hostname.replace(/^\[|\]$/g, "");
  const isName = !isIP(hostname);
  let cause: unknown = "it has no address";
  const failed = (error: unknown): undefined => {
    signal.throwIfAborted();
    cause = error;
  };
  const addresses = isName ? ((await network.resolve(hostname).catch(failed)) ?? []) : [hostname];

  const request = (target: URL, deadline: AbortSignal, route: BunFetchRequestInit): Promise<Response | undefined> => {
    const headers = { Host: url.host, "User-Agent": USER_AGENT, Accept: ACCEPT };
    return network.fetch(target, { headers, redirect: "manual", signal: deadline, ...route }).catch(failed);
  };

  const scheme = url.protocol === "https:" ? "https" : "http";
  const upstream = upstreamProxy(scheme, hostname, Number(url.port || (scheme === "https" ? 443 : 80)));
  // A proxy wants the name, and may be the only one who can resolve it. The certificate then proves the host.
  if (isName && scheme === "https" && upstream && addresses.every(isPublicAddress)) {
    if (!allowed.has(url.host)) await authorize([{ kind: "fetch", url: url.href }]);
    allowed.add(url.host);
    const response = await request(url, withDeadline(signal), {});
    if (response) return response;
    throw unreachable(url, cause);
  }

  for (const address of addresses.slice(0, MAX_ADDRESSES)) {
    const isPublic = isPublicAddress(address);
    const key = isPublic ? url.host : `${url.host} ${address}`;
    if (!allowed.has(key)) await authorize([{ kind: "fetch", url: url.href, address: isPublic ? undefined : address }]);
    allowed.add(key);

    const pinned = new URL(url);
    pinned.hostname = isIPv6(address) ? `[${address}]` : address;
    // A URL ignores a host name that it cannot take, such as an address with a zone.
    if (isName && pinned.hostname === url.hostname) continue;
    const deadline = withDeadline(signal);
    const response = await request(pinned, deadline, {
      tls: isName ? { serverName: hostname } : undefined,
      // Bun would hold NO_PROXY against the address, not the name.
      proxy: isPublic && upstream ? undefined : false,
    });
    if (response) return response;
    if (deadline.aborted) break;
  }
  throw unreachable(url, cause);
}

function unreachable(url: URL, cause: unknown): Failure {
  return new Failure(`Could not fetch from ${url.host}: ${toProblem(cause).message}`, {
    fix: "Check the URL, or use another source.",
  });
}
