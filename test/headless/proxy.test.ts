import { expect, test } from "bun:test";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { startProxy } from "../../src/workspace/sandbox/proxy.ts";
import { download } from "../../src/workspace/web/download.ts";
import { upstreamProxy } from "../../src/workspace/web/upstream.ts";
import { App, needs, Scratch } from "../support/index.ts";

/** A company's proxy: it knows every name, and sends each connection to one local port. */
async function companyProxy(port) {
  const heads = [];
  const server = createServer((client) =>
    client
      .on("error", () => {})
      .once("data", (head) => {
        heads.push(`${head}`);
        const remote = connect(port, "127.0.0.1").on("error", () => {});
        if (`${head}`.startsWith("CONNECT")) client.write("HTTP/1.1 200 OK\r\n\r\n");
        else remote.write(head);
        client.pipe(remote).pipe(client);
      }),
  );
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return { heads, host: `127.0.0.1:${server.address().port}`, [Symbol.dispose]: () => server.close() };
}

needs("openssl")("a hosted model is reached through HTTPS_PROXY, once its private authority is trusted", async () => {
  await using app = new App({ script: ["Through"], config: 'base_url = "https://models.example.com/v1"\n' });
  const openssl = (line) => Bun.spawnSync(["openssl", ...line.split(" ")], { cwd: app.project });
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  openssl(`${request} -subj /CN=Company -keyout ca.key -out ca.pem`);
  openssl(
    `${request} -subj /CN=models -CA ca.pem -CAkey ca.key -keyout key -out cert -addext subjectAltName=DNS:models.example.com -addext basicConstraints=CA:FALSE`,
  );
  await using vendor = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { cert: app.read("cert"), key: app.read("key") },
    fetch: async (sent) =>
      fetch(app.server.origin + new URL(sent.url).pathname, {
        method: sent.method,
        body: sent.method === "POST" ? await sent.text() : undefined,
        proxy: false,
      }),
  });
  using proxy = await companyProxy(vendor.port);
  const env = { HTTPS_PROXY: `http://me:pass@${proxy.host}` };

  const untrusted = await app.run(["-p", "hi"], { env });
  expect([untrusted.code, app.server.requests.length]).toEqual([1, 0]);
  expect(untrusted.stderr).toContain("NODE_EXTRA_CA_CERTS");

  const trusted = await app.run(["-p", "hi"], { env: { ...env, NODE_EXTRA_CA_CERTS: app.path("ca.pem") } });
  expect(trusted).toMatchObject({ code: 0, stdout: "Through\n" });
  expect(proxy.heads.at(-1)).toMatch(/^CONNECT models\.example\.com:443 [\s\S]*Basic bWU6cGFzcw==/);
});

test("behind a proxy, WebFetch asks for an https page by name, unless the name is private or exempt", async () => {
  await using scratch = new Scratch({ env: { HTTPS_PROXY: "proxy.test:3128", NO_PROXY: "a.test, .direct.test" } });
  using _ = scratch.enter();
  const hosts = { "public.test": "93.184.216.34", "inner.test": "10.0.0.1", "x.direct.test": "93.184.216.35" };
  const [sent, asked, direct] = [[], [], []];
  const network = {
    resolve: async (name) => (hosts[name] ? [hosts[name]] : Promise.reject(new Error("no such host"))),
    fetch: async (url, { proxy }) => {
      sent.push(url.host);
      if (proxy === false) direct.push(url.host);
      return new Response("page");
    },
  };
  const options = {
    network,
    signal: new AbortController().signal,
    authorize: async ([one]) => asked.push(one.address),
  };
  for (const name of ["unknown.test", ...Object.keys(hosts)]) await download(new URL(`https://${name}/`), options);
  expect([sent, asked]).toEqual([["unknown.test", "public.test", "10.0.0.1", "93.184.216.35"], ["10.0.0.1"]]);
  expect(direct).toEqual(["10.0.0.1", "93.184.216.35"]);
  await expect(download(new URL("http://unknown.test/"), options)).rejects.toThrow("no such host");
});

test("the sandbox's proxy sends allowed hosts on through the company's, and no others", async () => {
  using origin = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("reached") });
  using company = await companyProxy(origin.port);
  const url = `http://me:p%40ss@${company.host}`;
  await using scratch = new Scratch({ env: { HTTPS_PROXY: url, http_proxy: url } });
  using _ = scratch.enter();
  const unix = join(scratch.root, "proxy");
  using _proxy = await startProxy(unix, {
    judge: (host) => (host === "no.test" ? "refused" : "public"),
    onRefusal() {},
    resolve: async (host) => (host === "inner.test" ? ["10.0.0.1"] : Promise.reject(new Error("no such host"))),
  });
  async function send(first, next) {
    const socket = connect(unix);
    socket.write(`${first} HTTP/1.1\r\n\r\n`);
    if (next) socket.once("data", () => socket.write(next));
    let reply = "";
    for await (const data of socket) reply += data;
    return reply;
  }
  expect(await send("CONNECT ok.test:443", "GET / HTTP/1.1\r\nHost: ok.test\r\nConnection: close\r\n\r\n")).toEndWith(
    "reached",
  );
  expect(await send("GET http://ok.test/a?b")).toEndWith("reached");
  for (const host of ["no.test", "inner.test"]) expect(await send(`CONNECT ${host}:443`)).toStartWith("HTTP/1.1 403");
  expect(company.heads.map((head) => head.split("\r\n")[0])).toEqual([
    "CONNECT ok.test:443 HTTP/1.1",
    "GET http://ok.test/a?b HTTP/1.1",
  ]);
  expect(company.heads[0]).toContain(`Basic ${btoa("me:p@ss")}`);
});

test.each([
  ["*", "a.test", true],
  ["*.A.test", "b.a.test", true],
  ["a.test", "ba.test", false],
  ["a.test:443", "b.a.test", true],
  ["a.test:8443", "a.test", false],
  ["192.0.2.0/24", "192.0.2.9", true],
  ["192.0.2.0/24", "192.0.3.9", false],
  ["192.0.2.0/99 192.0.2.0/ 2.9", "192.0.2.9", false],
  ["[2001:db8::1]:443", "2001:db8::1", true],
  ["2001:db8::1", "2001:db8::1", true],
  ["2001:db8::/32", "2001:db8::1", true],
])("with NO_PROXY=%s, whether %s is exempt is %p", async (NO_PROXY, host, exempt) => {
  await using scratch = new Scratch({ env: { HTTPS_PROXY: "proxy.test:3128", NO_PROXY } });
  using _ = scratch.enter();
  expect(upstreamProxy("https", host, 443)?.host).toBe(exempt ? undefined : "proxy.test:3128");
});
