import { basename } from "node:path";
import page from "./page/index.html";

/** The page may run its own script and talk to its own server. Markup gets in only through one named policy. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types chanto",
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-dns-prefetch-control": "off",
};

let assets: Promise<Map<string, Blob>> | undefined;

/** The executable holds the page ready bundled. Run from source, it is bundled here. */
async function loadAssets(): Promise<Map<string, Blob>> {
  const files = page.files
    ? page.files.map(({ path }) => ({ path, content: Bun.file(path) }))
    : (await Bun.build({ entrypoints: [page.index] })).outputs.map((content) => ({ path: content.path, content }));
  return new Map(files.map(({ path, content }) => [path.endsWith(".html") ? "/" : `/${basename(path)}`, content]));
}

/** The page and its files. They hold nothing private, so they need no token. */
export async function pageAsset(pathname: string): Promise<Response | undefined> {
  assets ??= loadAssets();
  const content = (await assets).get(pathname);
  // Every name but the page's own holds a hash of its content.
  const caching = pathname === "/" ? "no-store" : "max-age=31536000, immutable";
  return (
    content &&
    new Response(content, { headers: { ...HEADERS, "content-type": content.type, "cache-control": caching } })
  );
}
