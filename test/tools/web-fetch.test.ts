import { expect, test } from "bun:test";
import { Denied } from "../../src/agent/policy.ts";
import type { Access } from "../../src/protocol/call.ts";
import { isPublicAddress } from "../../src/workspace/web/address.ts";
import { systemNetwork } from "../../src/workspace/web/network.ts";
import { needs } from "../support/needs.ts";
import { pdfOf, pngOf } from "./samples.ts";
import { Workbench, type WorkbenchOptions } from "./workbench.ts";

const PUBLIC = "93.184.215.14";

/** A workbench whose resolver and fetch are both stand-ins, so nothing is ever connected to. */
async function offline(
  respond: (url: URL) => Response,
  hosts: Record<string, string[]> = {},
  options: WorkbenchOptions = {},
) {
  const asked: Access[] = [];
  const sent: string[] = [];
  const authorize = (_: unknown, access: Access[]) => {
    asked.push(...access);
    if (access.some((one) => one.kind === "fetch" && one.address)) throw new Denied("Not public.");
  };
  const bench = await Workbench.open({ ...options, features: [{ authorize }] });
  const network = bench.agent.use(systemNetwork);
  network.resolve = async (name) => [hosts[name]?.shift() ?? PUBLIC];
  network.fetch = async (url, init) => {
    sent.push(`${url.href} as ${new Headers(init.headers).get("host")}`);
    return respond(url);
  };
  return Object.assign(bench, {
    asked,
    sent,
    fetch: (input = {}) => bench.call("WebFetch", { url: "https://a.test/docs/x", ...input }),
  });
}

const typed = (body: BodyInit, type: string, status = 200) =>
  new Response(body, { status, headers: { "content-type": type } });
const redirect = (location: string) => new Response(null, { status: 302, headers: { location } });

test("only addresses on the open internet are public", () => {
  const special = `127.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 169.254.169.254 100.100.100.200 224.0.0.1 255.255.255.255
    :: ::1 fe80::1 fd00:ec2::254 ::ffff:127.0.0.1 ::ffff:a00:1 64:ff9b::7f00:1 2002:7f00:1:: 2001:db8::1`;
  expect(special.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  expect([PUBLIC, "172.32.0.1", "2606:4700::1111"].map(isPublicAddress)).toEqual([true, true, true]);
});

test("a page comes as Markdown with whole links, and without its scripts and menus", async () => {
  const html = `<html><head><style>p{}</style><script>evil()</script></head><body><nav>Menu</nav>
    <h1>Guide</h1><p>See <a href="../b?x=1&amp;y=2">this</a> &amp; <a href="c">that</a>.</p><pre><code>a &lt; b</code></pre></body></html>`;
  await using web = await offline(() => typed(html, "text/html"));
  expect((await web.fetch({ prompt: "summarize" })).text).toBe(
    "# Guide\n\nSee [this](https://a.test/b?x=1&y=2) & [that](https://a.test/docs/c).\n\n```\na < b\n```",
  );
  expect(web.sent).toEqual([`https://${PUBLIC}/docs/x as a.test`]);
});

test.each<[string, Buffer, string, string]>([
  ["a charset in the header", Buffer.from([0x93, 0xfa, 0x96, 0x7b]), "text/plain; charset=Shift_JIS", "日本"],
  ["a charset in a meta tag", Buffer.from('<meta charset="windows-1251"><p>\xC4\xE0', "latin1"), "text/html", "Да"],
  ["an unknown charset", Buffer.from("é"), "text/plain; charset=nonsense", "é"],
  ["a byte order mark", Buffer.from("\uFEFFé", "utf16le"), "text/plain; charset=utf-8", "é"],
  ["JSON", Buffer.from('{"a":"<b>"}'), "application/json", '{"a":"<b>"}'],
  ["a PDF", pdfOf(["Paper"]), "application/octet-stream", "[Page 1 of 1]\nPaper"],
])("a body with %s is read", async (_, body, type, expected) => {
  await using web = await offline(() => typed(body, type));
  expect((await web.fetch()).text).toBe(expected);
});

test("an image is shown, and other binary data and error pages are errors", async () => {
  const replies = [
    typed(await pngOf(4, 2), "image/png"),
    typed("PK\0\0", "application/zip"),
    typed("Gone", "text/plain", 404),
  ];
  await using web = await offline(() => replies.shift() as Response);
  expect((await web.fetch()).content[1]?.type).toBe("image");
  expect(await web.fetch()).toMatchObject({ status: "failed", text: expect.stringContaining("is not text") });
  expect(await web.fetch()).toMatchObject({ status: "failed", text: expect.stringMatching(/^HTTP 404.*\nGone$/) });
});

test("a long page comes in parts, from one download", async () => {
  await using web = await offline(
    () => typed("abc👍defg", "text/plain"),
    {},
    { settings: { web: { fetch_max_chars: 4 } } },
  );
  expect((await web.fetch()).text).toBe("abc👍\n[Characters 0-5 of 9. Continue with offset 5.]");
  expect((await web.fetch({ offset: 5 })).text).toBe("defg");
  expect(web.sent).toHaveLength(1);
});

test("a body that never ends is cut off", async () => {
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(Buffer.alloc(1_000_000, "x")) });
  await using web = await offline(() => typed(endless, "text/plain"));
  expect((await web.fetch()).display?.data?.bytes).toBe(10_000_000);
});

test("a redirect asks again only for a new host", async () => {
  const replies = [redirect("/moved"), redirect("https://b.test/end"), typed("here", "text/plain")];
  await using web = await offline(() => replies.shift() as Response);
  expect((await web.fetch()).text).toBe("[Redirected to https://b.test/end]\nhere");
  expect(web.asked).toEqual([
    { kind: "fetch", url: "https://a.test/docs/x" },
    { kind: "fetch", url: "https://b.test/end" },
  ]);
});

test.each([
  ["a name that resolves inward", "http://inner.test/", "10.0.0.5"],
  ["the same name with a new answer", "https://a.test/again", "192.168.0.9"],
  ["an address in another spelling", "http://0x0a000005/", "10.0.0.5"],
  ["a mapped address", "http://[::ffff:10.0.0.5]/", "::ffff:a00:5"],
])("a redirect to %s is asked for, and not followed when refused", async (_, location, address) => {
  await using web = await offline(() => redirect(location), {
    "inner.test": ["10.0.0.5"],
    "a.test": [PUBLIC, "192.168.0.9"],
  });
  expect((await web.fetch()).status).toBe("denied");
  expect(web.asked.at(-1)).toMatchObject({ address });
  expect(web.sent).toHaveLength(1);
});

test("other schemes and endless redirects are refused", async () => {
  await using web = await offline((url) => redirect(url.pathname === "/file" ? "file:///notes.txt" : "/loop"));
  expect((await web.fetch({ url: "file:///notes.txt" })).text).toContain("not an http or https URL");
  expect((await web.fetch({ url: "a.test:8443/file" })).text).toContain("The redirect to file:///notes.txt is not");
  expect((await web.fetch()).text).toContain("redirects more than 10 times");
});

needs("openssl")("over TLS to the checked address, the certificate must still be the host's", async () => {
  await using bench = await Workbench.open();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=a.test";
  Bun.spawnSync(["openssl", ...request.split(" "), "-addext", "subjectAltName=DNS:a.test"], { cwd: bench.project });
  const cert = bench.read("cert");
  await using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { cert, key: bench.read("key") },
    fetch: ({ headers }) => new Response(headers.get("host")),
  });
  const network = bench.agent.use(systemNetwork);
  network.resolve = async () => ["127.0.0.1"];
  network.fetch = (url, init) => fetch(url, { ...init, tls: { ...init.tls, ca: cert } });
  expect(await bench.text("WebFetch", { url: `https://a.test:${server.port}/` })).toBe(`a.test:${server.port}`);
  expect(await bench.text("WebFetch", { url: `https://b.test:${server.port}/` })).toMatch(/^Could not fetch.*ALTNAME/i);
});
