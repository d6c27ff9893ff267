import { expect, test } from "bun:test";
import { App, call, calls, fail } from "../support/index.ts";

const isSummaryRequest = ({ messages }) => messages.at(-1).text.includes("replaced by your summary");
const words = (count, tag) => Array.from({ length: count }, (_, n) => `${tag}${n}`).join(" ");
const lines = (count, tag) => Array.from({ length: count }, (_, n) => `${tag} line ${n} of some text`).join("\n");

/** Plays `steps`, and answers summary requests on the side. */
function summarizing(steps, summary = () => "SUMMARY") {
  return (request) => (isSummaryRequest(request) ? summary(request) : (steps.shift() ?? "Done."));
}

test("two compactions mid-task keep the instructions, the request and the todos word for word", async () => {
  const todos = [{ content: "Tune the flux valve", status: "in_progress", activeForm: "Tuning" }];
  const steps = Array.from({ length: 12 }, (_, n) => ({ ...call("Glob", { pattern: `${n}` }), text: words(900, "w") }));
  await using app = new App({
    window: 10_000,
    files: { "AGENTS.md": "Indent with three spaces." },
    otherwise: summarizing([call("TodoWrite", { todos }), ...steps]),
  });
  const session = await app.open();
  expect(await session.submit("Repair the reactor, please.")).toMatchObject({ outcome: "completed", text: "Done." });
  expect((await session.entries()).filter(({ kind }) => kind === "compaction").length).toBeGreaterThanOrEqual(2);
  for (const kept of ["Indent with three spaces.", "Repair the reactor, please.", "Tune the flux valve", "SUMMARY"]) {
    expect(app.server.last.userText.split(kept)).toHaveLength(2);
  }
  expect(app.server.requests.filter(({ refused }) => refused)).toEqual([]);
});

test("old results are blanked where that is enough", async () => {
  const files = Object.fromEntries(Array.from({ length: 14 }, (_, n) => [`${n}.txt`, lines(150, `file${n}`)]));
  await using app = new App({
    window: 20_000,
    files,
    otherwise: summarizing(Object.keys(files).map((file_path) => call("Read", { file_path }))),
  });
  await (await app.open()).submit("read them all");
  expect(app.server.requests.some(isSummaryRequest)).toBe(false);
  expect(app.server.last.results[0].text).toContain("removed to save context");
  expect(app.server.last.lastResult).toContain("file13 line 149");
});

test("an overflow is compacted and sent again, and the summary goes in parts when it overflows too", async () => {
  const overflow = fail(
    400,
    "This model's maximum context length is 8000 tokens. However, you requested 30000 tokens.",
  );
  const limited = (next) => (request) => (request.tokens > 8000 ? overflow : next(request));
  await using app = new App({ script: [words(9000, "w")], otherwise: limited(summarizing(["Recovered."])) });
  const session = await app.open();
  await session.submit("talk");
  expect(await session.submit("go on")).toMatchObject({ outcome: "completed", text: "Recovered." });
  const parts = app.server.requests.filter((request) => isSummaryRequest(request) && request.tokens <= 8000);
  expect(parts.length).toBeGreaterThan(1);
  expect(parts.at(-1).userText).toContain("w8999");
  expect(app.server.last.userText).toContain("go on");
});

test.each([{ text: "" }, { reasoning: "thinking only" }])("an empty summary keeps the history: %j", async (summary) => {
  await using app = new App({ otherwise: summarizing(["The old answer."], () => summary) });
  const session = await app.open({ attends: [] });
  await session.submit("one");
  expect((await session.submit("/compact")).problem.message).toContain("unchanged");
  await session.submit("two");
  expect(app.server.last.raw).toContain("The old answer.");
});

test.each([12_000, 6000])(
  "a refusal at %d tokens that names no limit is followed by a smaller request",
  async (limit) => {
    const play = summarizing([call("Read", { file_path: "a" }), call("Read", { file_path: "a", offset: 2 })]);
    const otherwise = (request) =>
      request.tokens > limit ? fail(500, "Context size has been exceeded.") : play(request);
    await using app = new App({ files: { a: "AAA bbb\n".repeat(1500) }, otherwise });
    expect(await (await app.open()).submit("go")).toMatchObject({ outcome: "completed", text: "Done." });
    expect(app.server.last.lastResult).toContain("AAA bbb");
  },
);

test("a prompt that cannot fit stops with a reason, and does not wedge the session", async () => {
  await using app = new App({ window: 8000, otherwise: summarizing(["Hello.", "Fine."]) });
  const session = await app.open();
  await session.submit("hi");
  const { outcome, problem } = await session.submit(words(20_000, "w"));
  expect(outcome).toBe("failed");
  expect(problem.fix).toContain("shorter prompt");
  expect((await session.submit("something short")).text).toBe("Fine.");
});

test("/compact extends the cached prompt, lets the user edit the summary, and starts no turn", async () => {
  await using app = new App({ otherwise: summarizing([words(3000, "w")]), window: 20_000 });
  const session = await app.open();
  await session.submit("one");
  const compacting = session.submit("/compact the parser");
  expect(await session.answer("MY OWN SUMMARY")).toMatchObject({ kind: "input", initial: "SUMMARY" });
  await compacting;
  const [first, summary, ...rest] = app.server.requests;
  expect(rest).toEqual([]);
  expect(summary.body.tools).toEqual(first.body.tools);
  expect(summary.body.messages.slice(0, first.body.messages.length)).toEqual(first.body.messages);
  expect(summary.userText).toContain("the parser");

  await session.submit("two");
  expect(app.server.last.userText).toContain("MY OWN SUMMARY");
  expect(app.server.last.raw).not.toContain("w2999");
  expect(JSON.stringify(await session.entries())).toContain("w2999");
});

test("/autocompact sets the limit, caps it, and turns it off", async () => {
  await using app = new App({ window: 100_000, otherwise: summarizing([words(3000, "w"), "b", "c"]) });
  const session = await app.open();
  await session.submit("/autocompact 500k");
  expect(session.views.at(-1).text).toContain("95000");
  expect((await session.submit("/autocompact soon")).outcome).toBe("failed");
  await session.submit("/autocompact off");
  await session.submit("a");
  await session.submit("b");
  expect(app.server.requests.some(isSummaryRequest)).toBe(false);
  await session.submit("/autocompact 5k");
  await session.submit("c");
  expect(app.server.requests.filter(isSummaryRequest)).toHaveLength(1);
});

const longFiles = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.txt`, lines(900, `file${n}`)]));
const compactions = async (session) => (await session.entries()).filter(({ kind }) => kind === "compaction").length;

test.each([4096, 8192])("in a window of %d, the model sees the result of each call", async (window) => {
  const files = longFiles(6);
  const steps = Object.keys(files).map((file_path) => call("Read", { file_path }));
  await using app = new App({ window, files, otherwise: summarizing(steps, () => words(100, "s")) });
  const session = await app.open();
  expect((await session.submit("read them all")).text).toBe("Done.");
  const seen = app.server.requests.filter((request) => !isSummaryRequest(request)).slice(1);
  expect(seen.map(({ lastResult }) => /file\d/.exec(lastResult)?.[0])).toEqual(
    [0, 1, 2, 3, 4, 5].map((n) => `file${n}`),
  );
  expect(app.server.requests.filter(({ refused }) => refused)).toEqual([]);
  expect(session.notices.filter((notice) => notice.includes("little room"))).toHaveLength(window === 4096 ? 1 : 0);
});

test("results that together outgrow the window are cut, and say so", async () => {
  const files = longFiles(5);
  const readAll = calls(...Object.keys(files).map((file_path) => ["Read", { file_path }]));
  await using app = new App({ window: 16_000, files, otherwise: summarizing([readAll]) });
  await (await app.open()).submit("read them all");
  expect(app.server.last.results.map(({ text }) => /file\d line 0.*Cut to fit/s.test(text))).toEqual(
    Array(5).fill(true),
  );
  expect(app.server.requests.filter(({ refused }) => refused)).toEqual([]);
});

test("a short chat is not summarized just because the instructions fill the window", async () => {
  await using app = new App({ window: 4096, config: "compact_threshold = 0.5", otherwise: summarizing([]) });
  const session = await app.open();
  for (const prompt of ["one", "two", "three"]) await session.submit(prompt);
  expect(await compactions(session)).toBe(0);
});

test("a rate limit during a summary is waited out, and costs none of its finished parts", async () => {
  let asked = 0;
  const summary = () => (++asked % 2 ? fail(429, "Slow down", { "retry-after": "0" }) : "SUMMARY");
  await using app = new App({ window: 10_000, otherwise: summarizing([words(7000, "w")], summary) });
  const session = await app.open();
  await session.submit("talk");
  expect((await session.submit("go on")).text).toBe("Done.");
  expect(asked).toBeGreaterThan(2);
  expect([await compactions(session), session.notices]).toEqual([1, []]);
});

test("when the model goes down before a summary, its fallback writes it", async () => {
  const working = summarizing([]);
  await using app = new App({
    window: 10_000,
    models: ["main", "spare"],
    config: 'fallback_model = "spare"',
    script: [words(4200, "w")],
    otherwise: (request) => (request.model === "main" ? fail(503) : working(request)),
  });
  const session = await app.open();
  await session.submit("talk");
  expect((await session.submit("go on")).text).toBe("Done.");
  expect(app.server.requests.filter(({ model }) => model === "main")).toHaveLength(3);
  expect(await compactions(session)).toBe(1);
});

test("a context that the server has refused is not sent again for its summary", async () => {
  await using app = new App({
    script: ["Hi.", fail(400, "Context size has been exceeded.")],
    otherwise: summarizing([]),
  });
  const session = await app.open();
  await session.submit("one");
  expect((await session.submit("two")).text).toBe("Done.");
  expect(app.server.requests.filter(isSummaryRequest).map(({ tools }) => tools)).toEqual([[]]);
});

test("the user's request survives a compaction in a turn that a report started", async () => {
  await using app = new App({ window: 10_000, otherwise: summarizing([words(4200, "w")]) });
  const session = await app.open();
  await session.submit("Repair the reactor.");
  await session.submit("The background job has ended.", { automatic: true });
  expect(await compactions(session)).toBe(1);
  expect(app.server.last.userText).toContain("Repair the reactor.");
});
