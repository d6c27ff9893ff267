import { expect, test } from "bun:test";
import { App, call, cutAfter, fail } from "../support/index.ts";

const atOnce = { "retry-after": "0" };

/** A session that never waits out a back-off. */
async function impatient(app, launch) {
  const session = await app.open(launch);
  session.client.subscribe(0, (event) => event.type === "retry" && session.client.send("retryNow"));
  return session;
}

test("a retry repeats no text and no call", async () => {
  await using app = new App({
    script: [call("Bash", { command: "echo x >> runs" }), cutAfter("Par"), fail(503), "Whole."],
  });
  const session = await impatient(app, { overrides: { mode: "bypassPermissions" } });
  expect((await session.submit("go")).text).toBe("Whole.");
  expect(app.read("runs")).toBe("x\n");
  expect(JSON.stringify(await session.entries())).not.toContain("Par");
});

test("a stream that never ends properly fails in the end, keeping its text", async () => {
  await using app = new App({ otherwise: { text: "Par", end: "close" } });
  const session = await impatient(app);
  expect(await session.submit("go")).toMatchObject({ outcome: "failed", text: "Par" });
  expect(app.server.requests).toHaveLength(4);
});

test.each([
  ["while the user is there", {}, false, 5],
  ["after it has answered", { attends: [] }, true, 5],
  ["from the start, with nobody there,", { attends: [] }, false, 3],
])("a server that is down %s is tried again", async (_, launch, answered, retries) => {
  await using app = new App({ script: ["Up."] });
  const session = await impatient(app, launch);
  if (answered) expect((await session.submit("one")).text).toBe("Up.");
  await app.server[Symbol.asyncDispose]();
  expect((await session.submit("two")).problem.message).toContain("the connection was refused");
  expect(session.events.filter(({ type }) => type === "retry")).toHaveLength(retries);
});

test("a rate limit is waited out for as long as the server says, and can be interrupted", async () => {
  await using app = new App({ script: [fail(429, "Slow down", { "retry-after": "40" })] });
  const session = await app.open();
  const turn = session.submit("go");
  expect((await session.event("retry")).waitMs).toBe(40_000);
  await session.client.send("interrupt");
  expect((await turn).outcome).toBe("interrupted");
});

test("a limit that resets tomorrow stops at once, unless the user chooses to wait", async () => {
  const limited = fail(429, "Daily limit", { "retry-after": "86400" });
  await using app = new App({ script: [limited, limited, "Back."] });
  const session = await impatient(app);
  session.answers.push(false, true);
  expect((await session.submit("go")).problem).toMatchObject({
    message: expect.stringContaining("Daily limit"),
    fix: expect.stringContaining("in 24 hours"),
  });
  expect((await session.submit("again")).text).toBe("Back.");
});

test("a fallback takes over after one more try, for that turn only", async () => {
  await using app = new App({
    config: 'fallback_model = "spare"',
    models: ["main", "spare"],
    script: [fail(503, "Down", atOnce), fail(503, "Down", atOnce), call("Glob", { pattern: "*" }), "ok", "ok"],
  });
  const session = await app.open();
  await session.submit("one");
  await session.submit("two");
  expect(app.server.requests.map(({ model }) => model)).toEqual(["main", "main", "spare", "spare", "main"]);
  expect(session.notices.join()).toContain("spare");
});

test.each([400, 401, 403])("status %d is final, even with a fallback", async (status) => {
  await using app = new App({ config: 'fallback_model = "spare"', script: [fail(status)] });
  expect((await (await app.open()).submit("go")).outcome).toBe("failed");
  expect(app.server.requests).toHaveLength(1);
});
