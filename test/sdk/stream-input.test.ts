import { expect, test } from "bun:test";
import { App, call, fail, stallAfter } from "../support/index.ts";

const FLAGS = ["-p", "--input-format", "stream-json", "--output-format", "stream-json"];
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const user = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
const image = (data) => ({ type: "image", source: { type: "base64", media_type: "image/png", data } });
const request = (subtype, more = {}) => ({
  type: "control_request",
  request_id: subtype,
  request: { subtype, ...more },
});
const lines = (...sent) => sent.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n");
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);

test("messages run in order as turns of one session, images included", async () => {
  await using app = new App({ script: [call("LS"), "one", "two"] });
  const uuid = crypto.randomUUID();
  const stdin = `\uFEFF${lines(user("first", { uuid }), "", user([{ type: "text", text: "second" }, image(PIXEL)], { uuid })).replaceAll("\n", "\r\n")}`;
  const { code, events } = await app.run([...FLAGS, "--replay-user-messages"], { stdin });
  expect(code).toBe(0);
  expect(ofType(events(), "result").map(({ result }) => result)).toEqual(["one", "two"]);
  expect(ofType(events(), "system")).toHaveLength(2);
  expect(new Set(events().map(({ session_id }) => session_id)).size).toBe(1);
  expect(
    events()
      .filter(({ isReplay }) => isReplay)
      .map((event) => event.uuid === uuid),
  ).toEqual([true, false]);
  expect(app.server.requests[1].userText).not.toContain("second");
  expect(app.server.last.messages.flatMap(({ images }) => images)).toHaveLength(1);
});

test("a bad line gets an error event and is skipped, and the exit code says so", async () => {
  await using app = new App({ script: ["fine"] });
  const bad = [
    "oops",
    "[]",
    { type: "assistant" },
    { type: "user" },
    user(" "),
    user([{ type: "video" }]),
    user([image("AAAA")]),
    "x".repeat(51e6),
  ];
  const { code, events } = await app.run(FLAGS, { stdin: lines(...bad, user("hi")) });
  expect(ofType(events(), "error")).toHaveLength(bad.length);
  expect(ofType(events(), "error").at(-1).message).toContain("over 50 MB");
  expect(ofType(events(), "result")).toMatchObject([{ result: "fine" }]);
  expect(code).toBe(1);
});

test("a failed turn leaves the session going, and makes the exit code 1", async () => {
  await using app = new App({ script: [fail(400), "fine"] });
  const { code, events } = await app.run(FLAGS, { stdin: lines(user("one"), user("two")) });
  expect(ofType(events(), "result").map(({ is_error }) => is_error)).toEqual([true, false]);
  expect(code).toBe(1);
});

test("a request that cannot be met gets an error response, and the session carries on", async () => {
  await using app = new App({ script: ["fine"] });
  const refused = [
    request("constructor"),
    request("set_permission_mode", { mode: 7 }),
    request("initialize", { systemPrompt: ["late"] }),
  ];
  const { code, events } = await app.run(FLAGS, { stdin: lines(...refused, user("hi")) });
  const responses = ofType(events(), "control_response").map(({ response }) => [response.request_id, response.subtype]);
  expect(Object.fromEntries(responses)).toEqual({
    constructor: "error",
    set_permission_mode: "error",
    initialize: "error",
  });
  expect([code, events().at(-1).result]).toEqual([0, "fine"]);
});

test("an interrupt right behind a message stops that one, and leaves those queued", async () => {
  await using app = new App({ otherwise: ({ userText }) => (userText.includes("second") ? "fine" : stallAfter()) });
  const { code, events } = await app.run(FLAGS, {
    stdin: lines(user("first"), user("second", { uuid: "u2" }), request("interrupt")),
  });
  expect(ofType(events(), "control_response")[0].response.response).toEqual({ still_queued: ["u2"] });
  expect(ofType(events(), "result").map(({ subtype }) => subtype)).toEqual(["error_during_execution", "success"]);
  expect(app.server.last.userText).toContain("first");
  expect(code).toBe(0);
});

test("an approval that is open when stdin ends is denied", async () => {
  await using app = new App({ script: [call("Write", { file_path: "a.txt", content: "" }), "done"] });
  const running = app.start([...FLAGS, "--permission-prompt-tool", "stdio"]);
  running.send(user("hi"));
  await running.event("control_request");
  const { code, events } = await running.end();
  expect([code, events().at(-1).permission_denials.length, app.exists("a.txt")]).toEqual([0, 1, false]);
});

test.each([
  ["SIGINT", 1, 1],
  ["SIGTERM", 143, 0],
])("%s ends the session while stdin is open", async (signal, code, results) => {
  await using app = new App({ script: [stallAfter("Half")] });
  const running = app.start(FLAGS);
  running.write(`${lines(user("one"), user("two"))}\n`);
  await app.server.request(0);
  const finished = await running.kill(signal);
  expect([finished.code, ofType(finished.events(), "result").length]).toEqual([code, results]);
});

test("flags that cannot go together, and a subcommand's wrong words, are usage errors", async () => {
  await using app = new App();
  const wrong = [FLAGS.slice(0, 3), [...FLAGS, "hi"], ["-p", "hi", "--replay-user-messages"], ["logs", "--nope"]];
  for (const args of wrong) expect((await app.run(args)).code).toBe(2);
});
