import { expect, test } from "bun:test";
import { join } from "node:path";
import { Hosts } from "../../src/features/sandbox/hosts.ts";
import { matchesDomain } from "../../src/workspace/sandbox/domains.ts";
import { startProxy } from "../../src/workspace/sandbox/proxy.ts";
import { Scratch } from "../support/index.ts";

test("*.x matches subdomains only", () => {
  const hosts = ["x.test", "a.x.test", "a.b.x.test", "ax.test", "x.test.evil.test"];
  expect(hosts.filter((host) => matchesDomain(["*.X.test"], host))).toEqual(["a.x.test", "a.b.x.test"]);
  expect(hosts.filter((host) => matchesDomain(["x.test."], host))).toEqual(["x.test"]);
});

test("the proxy passes listed hosts, and looks no other name up", async () => {
  await using scratch = new Scratch();
  using origin = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (request) => new Response(`${request.headers.get("host").split(":")[0]} ${await request.text()}`),
  });
  const sandbox = {
    network: "allowlist",
    allowed_domains: ["ok.test", "no.test", "*.wild.test"],
    denied_domains: ["no.test"],
  };
  const rules = new Hosts({ config: { settings: { sandbox } }, status: {} });
  const lookedUp = [];
  rules.resolve = async (host) => lookedUp.push(host) && ["127.0.0.1"];
  const unix = join(scratch.root, "proxy");
  using _proxy = await startProxy(unix, rules);

  async function send(host) {
    const { promise, resolve } = Promise.withResolvers();
    const reply = [];
    const socket = await Bun.connect({
      unix,
      socket: { data: (_, data) => void reply.push(`${data}`), close: resolve },
    });
    socket.write(`POST http://${host}:${origin.port}/ HTTP/1.1\r\nHost: other.test\r\nContent-Length: 4\r\n\r\nbody`);
    await promise;
    return reply.join("");
  }
  expect(await send("OK.test.")).toMatch(/^HTTP\/1.1 200[\s\S]*ok\.test\.? body$/);
  for (const host of ["no.test", "NO.test.", "else.test", "ok.test@else.test", "a.wild.test"])
    expect(await send(host)).toStartWith("HTTP/1.1 403");
  expect(await send("[")).toStartWith("HTTP/1.1 400");
  // A wildcard's host is looked up, and then refused for lying on this machine.
  expect(lookedUp).toEqual(["ok.test", "a.wild.test"]);
});
