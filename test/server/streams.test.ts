import { expect, jest, test } from "bun:test";
import { connect } from "node:net";
import { Backlog, frame } from "../../src/frontends/http/backlog.ts";
import { Feed } from "../../src/frontends/http/feed.ts";
import { Waiting } from "../../src/frontends/http/waiting.ts";
import { App, eventually } from "../support/index.ts";
import { Stream, serve } from "./support.ts";

const numbered = (name, count) => Array.from({ length: count }, (_, index) => `${name}·${index} `).join("");

test("20 sessions stream at once and lose nothing, while their clients come and go", async () => {
  await using app = new App({
    otherwise: ({ userText }) => ({ text: numbered(/s\d+$/.exec(userText)[0], 100), chunkChars: 7, paceMs: 2 }),
  });
  const api = await serve(app);
  const converse = async (_, index) => {
    const path = `/sessions/${(await api.post("/sessions")).body.id}`;
    await api.post(`${path}/messages`, { text: `s${index}` });
    const events = [];
    while (!events.some(({ type }) => type === "turn_done")) {
      const last = events.at(-1)?.eventId ?? 0;
      const stream = await (index % 2
        ? api.follow(`${path}/events?since=${last}`)
        : api.follow(`${path}/events?since=0`, { "last-event-id": `${last}` }));
      await eventually(
        () => stream.events.length > 10 + index || stream.events.some(({ type }) => type === "turn_done"),
      );
      stream.close();
      events.push(...stream.events.slice(0, 11 + index));
    }
    expect(events.map(({ eventId }) => eventId)).toEqual(events.map((_, place) => place + 1));
    expect(events.map(({ text = "" }) => text).join("")).toBe(numbered(`s${index}`, 100));
  };
  await Promise.all(Array.from({ length: 20 }, converse));
});

test("a first stream starts at the first event, and a later one where the last left off", async () => {
  await using app = new App({ script: ["One.", "Two."] });
  const api = await serve(app);
  const path = `/sessions/${(await api.post("/sessions")).body.id}`;
  for (const answer of ["One.", "Two."]) {
    await api.post(`${path}/messages`, { text: "go" });
    await eventually(async () => (await api.get(path)).status === 200);
    const stream = await api.follow(`${path}/events`);
    expect((await stream.next("turn_done")).result).toBe(answer);
    stream.close();
    await stream.ended;
    await api.get("/health");
  }
  expect((await api.get(`${path}/events?since=999`)).status).toBe(410);
  expect((await api.get(`${path}/events`, { "last-event-id": "x" })).status).toBe(400);
});

test("any cursor gives exactly the frames after it", () => {
  const backlog = new Backlog(7);
  const events = Array.from({ length: 300 }, (_, index) => ({
    text: `\nid: ${index + 9}\n`.repeat(index % 50 ? 1 : 400),
  }));
  for (const event of events) backlog.add(event);
  for (let from = 7; from <= backlog.last; from++) {
    let all = "";
    for (let part = { last: from }; part.last < backlog.last; all += part.text) part = backlog.after(part.last);
    expect(all).toBe(
      events
        .map((event, index) => frame(event, index + 8))
        .slice(from - 7)
        .join(""),
    );
  }
});

test("a client that reads nothing holds up nobody, and is told of the gap", async () => {
  const feed = new Feed(0);
  await using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => feed.follow(0, request) });
  const stuck = connect(server.port, "127.0.0.1");
  stuck.write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
  await new Promise((resolve) => stuck.once("readable", resolve));
  const leaving = new AbortController();
  const quick = new Stream(await fetch(server.url, leaving), () => leaving.abort());
  let count = 0;
  quick.onEvent = () => count++;

  const text = "x".repeat(1_000_000);
  for (let sent = 1; sent <= 60; sent++) {
    feed.add({ type: "text", text });
    await eventually(() => count === sent);
    quick.events.length = 0;
  }
  expect(feed.last - feed.oldest).toBeLessThan(3);
  expect(() => feed.follow(1, new Request(server.url))).toThrow("cannot go on");
  let tail = "";
  stuck.on("data", (chunk) => {
    tail = (tail + chunk).slice(-200);
  });
  stuck.resume();
  await eventually(() => tail.includes('"type":"gap"'));
  stuck.destroy();
  quick.close();
});

test("an approval and a client's tool give up after ten minutes, but a person is waited for", () => {
  jest.useFakeTimers();
  try {
    const sent = [];
    const client = { send: async (name, params) => sent.push([name, params]) };
    const interaction = { kind: "permission", id: "p", view: { kind: "text", text: "" } };
    for (const patient of [false, true])
      new Waiting(client, new Feed(0), patient).follow({ type: "interaction", interaction });
    const call = { id: "c", name: "tool", payload: { callId: "t", name: "lookup", input: {} } };
    new Waiting(client, new Feed(0), false).follow({ type: "client-call", call });
    jest.advanceTimersByTime(599_000);
    expect(sent).toEqual([]);
    jest.advanceTimersByTime(1000);
    expect(sent).toMatchObject([
      ["answer", { id: "p", answer: { decision: "deny" } }],
      ["reply", { id: "c", value: { isError: true } }],
    ]);
  } finally {
    jest.useRealTimers();
  }
});
