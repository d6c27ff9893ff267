import { isAbsolute } from "node:path";
import { readBody } from "../../platform/input.ts";
import { resolvePath, withTilde } from "../../platform/paths.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";

/** A folder or URL that holds a release. */
export interface Source {
  /** For messages. It leaves out a URL's password and query, which may be secret. */
  label: string;
  read(name: string, maxBytes: number): Promise<Buffer>;
}

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
const MAX_REDIRECTS = 5;
const FIX = "Set upgrade_url to an https URL or a folder's full path, where a release and its SHA256SUMS are.";

export function sourceAt(address: string, signal: AbortSignal): Source {
  // A relative path would be the project's to fill.
  const isFolder = isAbsolute(address) || /^~(?:\/|$)/.test(address);
  const url = isFolder ? Bun.pathToFileURL(resolvePath("/", address)) : URL.parse(address);
  if (!url) throw new Failure("upgrade_url is neither a URL nor a full path.", { fix: FIX });
  const isLocal = url.protocol === "file:";
  if (!isLocal) requireSecure(url);
  const label = isLocal ? withTilde(Bun.fileURLToPath(url)) : url.origin + url.pathname;
  return {
    label,
    async read(name, maxBytes) {
      const file = new URL(url);
      file.pathname = `${url.pathname.replace(/\/$/, "")}/${name}`;
      try {
        const response = isLocal ? new Response(Bun.file(file).stream()) : await download(file, signal);
        const { bytes, truncated } = await readBody(response, maxBytes);
        if (truncated) throw new Failure(`it is larger than ${maxBytes / 2 ** 20} MB`);
        return bytes;
      } catch (error) {
        signal.throwIfAborted();
        throw new Failure(`Could not read ${name} at ${label}: ${toProblem(error).message}`, { fix: FIX });
      }
    },
  };
}

/** The checksums come the same way as the executable, so whoever could change one could change both. */
export function requireSecure({ protocol, hostname }: URL): void {
  if (protocol === "https:" || (protocol === "http:" && LOOPBACK.test(hostname))) return;
  throw new Failure(`Chanto does not upgrade from ${protocol}//${hostname}, which is not https.`, { fix: FIX });
}

async function download(url: URL, signal: AbortSignal, redirects = 0): Promise<Response> {
  // A server may label a .tar.gz as gzip-encoded, and the checksum is that of the packed file.
  const headers = { "accept-encoding": "identity" };
  // A proxy would take loopback for itself, and could answer plain http with anything.
  const proxy = LOOPBACK.test(url.hostname) ? false : undefined;
  const response = await fetch(url, { signal, headers, proxy, decompress: false, redirect: "manual" });
  if (response.ok) return response;
  await response.body?.cancel();
  const location = response.headers.get("location");
  if (!location) throw new Failure(`the server answered ${response.status}`);
  if (redirects === MAX_REDIRECTS) throw new Failure("there were too many redirects");
  const next = new URL(location, url);
  requireSecure(next);
  return download(next, signal, redirects + 1);
}
