import { expect, test } from "bun:test";
import { projectKey } from "../../src/platform/paths.ts";
import { App, call, WIRE_NAMES, writeFiles } from "../support/index.ts";

test.each(WIRE_NAMES)("a %s server that dies within a call and comes back has the call run once", async (wire) => {
  const append = call("Bash", { command: "echo x >> runs" });
  await using app = new App({ wire, script: [{ ...append, text: "HALF", end: "stall" }, append, "Whole."] });
  const listen = (port) =>
    Bun.serve({
      hostname: "127.0.0.1",
      port,
      async fetch(request) {
        const body = request.method === "POST" ? await request.text() : undefined;
        return fetch(app.server.origin + new URL(request.url).pathname, { method: request.method, body });
      },
    });
  let front = listen(0);
  app.owned.defer(() => void front.stop(true));
  const { port, url } = front;
  const flags = [
    "--base-url",
    app.server.baseUrl.replace(app.server.origin, url.origin),
    "--provider",
    app.server.provider,
  ];
  const running = app.start(["--json", "--include-partial-messages", "--dangerously-skip-permissions", ...flags, "go"]);
  void running.end();
  await running.sees("HALF");
  void front.stop(true);
  await running.sees(/"attempt":2/);
  front = listen(port);

  expect((await running.finished).events().at(-1)).toMatchObject({ result: "Whole." });
  expect(app.read("runs")).toBe("x\n");
  expect(app.server.last.raw).not.toContain("HALF");
});

test("a damaged record of trust counts as no, until the folder is trusted again", async () => {
  await using app = new App({ otherwise: "ok", files: { ".chanto/config.toml": 'model = "theirs"' } });
  writeFiles(app.chantoHome, { [`trust/${projectKey(app.project)}.json`]: '{"ro\0\0' });
  expect(await app.print("hi")).toMatchObject({ code: 0, stderr: expect.stringContaining("Cannot read") });
  expect(app.server.last.model).toBe("scripted");
  await app.run(["trust"]);
  await app.print("hi");
  expect(app.server.last.model).toBe("theirs");
});

test("ctrl+c before a session is open exits 1, as it does later", async () => {
  await using app = new App();
  const running = app.start(["-p"]);
  // More than a pipe holds, so this ends only once Chanto is reading its prompt.
  await running.write("x".repeat(2_000_000));
  expect((await running.kill("SIGINT")).code).toBe(1);
});
