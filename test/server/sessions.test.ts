import { expect, test } from "bun:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { apiEvent } from "../../src/frontends/http/events.ts";
import { App, call, eventually, fail, stallAfter } from "../support/index.ts";
import { serve } from "./support.ts";

const write = (file_path, content) => call("Write", { file_path, content });
const lookup = {
  name: "lookup",
  description: "Finds an order",
  input_schema: { type: "object", properties: { order: { type: "integer" } }, required: ["order"] },
};

test("a task with an approval streams its events, and leaves a transcript", async () => {
  await using app = new App({
    script: [
      { ...write("a.txt", "one\n"), reasoning: "Hm." },
      { text: "Written.", chunkChars: 2 },
    ],
  });
  const api = await serve(app);
  const { id, path, stream } = await api.open({ system_prompt_append: "Be brief." });
  expect(await api.post(`${path}/messages`, { text: "write it" })).toMatchObject({
    status: 202,
    body: { started: true },
  });
  const asked = await stream.next("permission_request");
  expect(asked).toMatchObject({ tool: "Write", label: "a.txt", detail: expect.stringContaining("one") });
  for (const route of ["", "/checkpoints"]) expect((await api.get(path + route)).status).toBe(409);
  for (const route of ["/fork", "/rewind"])
    expect((await api.post(path + route, route === "/fork" ? {} : { checkpoint: 1 })).status).toBe(409);
  expect((await api.get("/sessions")).body.sessions).toMatchObject([{ id, busy: true, model: "openai/scripted" }]);

  const { request_id } = asked;
  expect((await api.post(`${path}/respond`, { request_id, answer: "yes" })).status).toBe(400);
  expect((await api.post(`${path}/respond`, { request_id, decision: "allow_always" })).status).toBe(200);
  expect(await stream.next("turn_done")).toMatchObject({ result: "Written.", error: null, interrupted: false });
  expect((await api.post(`${path}/respond`, { request_id, decision: "allow" })).status).toBe(404);
  expect(app.read("a.txt")).toBe("one\n");
  expect(app.server.requests[0].system).toContain("Be brief.");
  expect(stream.text).toBe("Written.");
  for (const event of stream.events) apiEvent.parse(event);
  expect(stream.events.map(({ type }) => type)).toEqual(
    expect.arrayContaining(["busy", "reasoning", "tool_start", "request_done", "tool_end", "usage", "mode"]),
  );
  const { body } = await api.get(path);
  expect(body.mode).toBe("acceptEdits");
  expect(body.messages.map(({ role, content }) => `${role} ${content.at(-1).type}`)).toEqual([
    "user text",
    "assistant tool_use",
    "user tool_result",
    "assistant text",
  ]);
});

test("a denial's feedback and a question's answer reach the model", async () => {
  const questions = [{ question: "Which?", options: ["red", "blue"] }];
  await using app = new App({ script: [write("a.txt", "x"), call("AskUserQuestion", { questions }), "Done."] });
  const api = await serve(app);
  const { path, stream } = await api.open();
  await api.post(`${path}/messages`, { text: "go" });
  const { request_id } = await stream.next("permission_request");
  await api.post(`${path}/respond`, { request_id, decision: "deny", feedback: "Ask first." });
  expect(await stream.next("tool_start")).toMatchObject({ name: "Write", input: { content: "x" } });
  expect(await stream.next("tool_end")).toMatchObject({ is_error: true });
  const question = await stream.next("question");
  expect(question).toMatchObject({ question: "Which?", options: ["red", "blue"] });

  const late = await api.follow(`${path}/events`);
  expect(await late.next("question")).toMatchObject({ request_id: question.request_id });
  await api.post(`${path}/respond`, { request_id: question.request_id, answer: "blue" });
  await stream.next("turn_done");
  expect(app.server.requests[2].results.map(({ text }) => text)).toEqual([
    expect.stringContaining("Ask first."),
    "Which?\n→ blue",
  ]);
  expect(app.exists("a.txt")).toBe(false);
});

test("the client runs its own tools, on input that fits their schemas", async () => {
  await using app = new App({
    script: [
      call("lookup", { order: "none" }),
      call("lookup", { order: 7 }),
      "Shipped.",
      call("lookup", { order: 8 }),
      "No.",
    ],
  });
  const api = await serve(app);
  for (const tool of [{ name: "bash" }, { name: "x", input_schema: { type: "object", required: 3 } }])
    expect((await api.post("/sessions", { tools: [tool] })).status).toBe(400);
  const { path, stream, turn } = await api.open({ tools: [lookup] });
  const done = turn("where is it?");
  const { id, name, input } = await eventually(() => stream.events.find(({ type }) => type === "tool_call"));
  expect({ name, input }).toEqual({ name: "lookup", input: { order: 7 } });
  expect((await api.post(`${path}/respond`, { id, result: { content: "shipped" } })).status).toBe(200);
  await done;
  expect(app.server.requests[2].results.map(({ text }) => text)).toEqual([
    expect.stringContaining("must be integer"),
    "shipped",
  ]);
  expect((await api.post(`${path}/respond`, { id, result: { content: "again" } })).status).toBe(404);

  await (await api.open({ tools: [lookup], mode: "plan" })).turn("and the next?");
  expect(app.server.requests[4].lastResult).toContain("plan mode");
});

test("messages queue behind a turn, and an interrupt hands them back", async () => {
  await using app = new App({ script: [stallAfter("Thinking"), fail(400, "No such thing"), "Fine."] });
  const api = await serve(app);
  const { path, stream, turn } = await api.open();
  await api.post(`${path}/messages`, { text: "one" });
  await stream.next("text");
  expect(await api.post(`${path}/messages`, { text: "two" })).toMatchObject({ status: 202, body: { queued: true } });
  expect(await api.post(`${path}/interrupt`)).toEqual({ status: 202, body: { interrupted: true, withdrawn: ["two"] } });
  expect(await stream.next("turn_done")).toMatchObject({ interrupted: true });
  expect((await turn("three")).error).toContain("No such thing");
  expect((await turn("/rename Orders")).result).toBe("Orders");
  expect((await turn("/renam x")).error).toContain("/rename");
});

test("the server's flags and a session's own rules both hold", async () => {
  const script = [call("Bash", { command: "touch a" }), call("Bash", { command: "touch b" }), write("c", "c")];
  await using app = new App({ script, models: ["scripted", "other"], config: "[sandbox]\nenabled = false" });
  const api = await serve(app, ["--disallowed-tools", "Bash(touch a)", "--model", "other"]);
  const { turn } = await api.open({
    allowed_tools: ["Bash", "Write"],
    disallowed_tools: ["Bash(touch b)"],
    max_turns: 3,
  });
  expect((await turn("go")).error).toContain("limit of 3");
  expect(["a", "b", "c"].filter((name) => app.exists(name))).toEqual(["c"]);
  expect(app.server.requests[0].model).toBe("other");
});

test("checkpoints are previewed, rewound, put back and forked", async () => {
  await using app = new App({
    git: true,
    script: [write("a.txt", "one\n"), "First.", write("a.txt", "two\n"), "Second."],
    otherwise: "More.",
  });
  const api = await serve(app, ["--mode", "acceptEdits"]);
  const { id, path, stream, turn } = await api.open();
  await turn("first");
  await turn("second");
  expect((await api.get(`${path}/checkpoints`)).body).toMatchObject({
    checkpoints: [1, 2].map((index) => ({ index, code: true, conversation: true, files: ["a.txt"] })),
    undo: false,
  });
  expect((await api.post(`${path}/rewind`, { checkpoint: 2, preview: true })).body.files).toEqual(["a.txt"]);
  expect(app.read("a.txt")).toBe("two\n");
  for (const body of [{}, { checkpoint: 9 }, { undo: true }, { undo: true, checkpoint: 1 }])
    expect((await api.post(`${path}/rewind`, body)).status).toBe(400);

  expect((await api.post(`${path}/rewind`, { checkpoint: 2 })).body.files).toEqual(["a.txt"]);
  expect(app.read("a.txt")).toBe("one\n");
  expect((await api.get(`${path}/checkpoints`)).body).toMatchObject({ checkpoints: [{ prompt: "first" }], undo: true });
  await api.post(`${path}/rewind`, { undo: true });
  expect(app.read("a.txt")).toBe("two\n");

  app.write({ "a.txt": "mine\n" });
  expect((await api.post(`${path}/rewind`, { checkpoint: 2, mode: "code" })).body).toMatchObject({
    files: [],
    notes: [expect.stringContaining("a.txt")],
  });
  expect(app.read("a.txt")).toBe("mine\n");

  const fork = (await api.post(`${path}/fork`, { name: "Other way", point: 2 })).body;
  expect(fork.id).not.toBe(id);
  expect((await api.get(`/sessions/${fork.id}/checkpoints`)).body.checkpoints).toMatchObject([{ prompt: "first" }]);
  expect((await api.get(`${path}/checkpoints`)).body.checkpoints).toHaveLength(2);
  expect((await api.get("/sessions?q=other")).body.sessions).toMatchObject([{ id: fork.id, title: "Other way" }]);
  expect((await turn("third")).result).toBe("More.");
  expect(stream.events.filter(({ type }) => type === "turn_done")).toHaveLength(3);
});

test("a session is closed, archived, resumed once by two clients, and erased", async () => {
  await using app = new App({ otherwise: "Hello." });
  const api = await serve(app);
  const { id, path, stream, turn } = await api.open();
  await turn("hi");
  expect((await api.send("DELETE", path)).status).toBe(200);
  await stream.ended;
  expect(stream.events.at(-1).type).toBe("closed");
  expect((await api.get(path)).status).toBe(404);
  await app.run(["sessions", "archive", id]);
  expect((await api.get("/sessions")).body.sessions).toEqual([]);
  expect((await api.get("/sessions?all=true")).body.sessions).toMatchObject([
    { id, saved: true, title: "hi", handle: null },
  ]);

  const both = await Promise.all([id, id.slice(0, 8)].map((resume) => api.post("/sessions", { resume })));
  expect(both.map(({ body }) => body.id)).toEqual([id, id]);
  expect((await api.post("/sessions", { resume: id, mode: "plan" })).status).toBe(409);
  expect((await api.get(`${path}/events?since=2`)).status).toBe(410);

  const resumed = await api.open({ resume: id });
  await resumed.turn("/clear");
  await resumed.turn("anew");
  expect((await api.send("DELETE", `${path}?purge=true`)).status).toBe(200);
  expect((await api.get("/sessions?all=true")).body.sessions).toMatchObject([
    { title: "anew", handle: both[0].body.handle },
  ]);
  expect((await api.send("DELETE", `${path}?purge=true`)).status).toBe(404);
});

test.each(["SIGTERM", "SIGINT"])("%s saves a session in mid-turn and removes server.json", async (signal) => {
  await using app = new App({ script: [stallAfter("Half a reply")] });
  const api = await serve(app);
  const { id, path, stream } = await api.open();
  await api.post(`${path}/messages`, { text: "go" });
  await stream.next("text");
  await api.process.kill(signal);
  await stream.ended;
  expect(stream.events.at(-1).type).toBe("closed");
  expect(app.exists(`${app.chantoHome}/server.json`)).toBe(false);
  const again = await serve(app);
  await again.post("/sessions", { resume: id });
  expect((await again.get(path)).body.messages.at(-1).content).toEqual([{ type: "text", text: "Half a reply" }]);
});

test("the OpenAPI description is valid, and its schemas are those that check requests", async () => {
  await using app = new App();
  const api = await serve(app);
  const { body } = await api.get("/openapi.json");
  expect(await new Validator().validate(body)).toEqual({ valid: true });
  const { schema } = body.paths["/sessions/{id}/messages"].post.requestBody.content["application/json"];
  expect(schema).toMatchObject({ required: ["text"], additionalProperties: false });
  expect(body.components.schemas.Event.oneOf.map(({ properties }) => properties.type.const)).toContain("turn_done");
});
