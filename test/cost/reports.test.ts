import { expect, setSystemTime, test } from "bun:test";
import { cacheBreaks } from "../../src/features/cost/cache-breaks.ts";
import { providerLimits } from "../../src/features/cost/limits.ts";
import { call, type Reply } from "../support/index.ts";
import { costing, pricedApp, shown } from "./priced.ts";

const hit: Reply = { text: "Done.", usage: { input: 20_000, cached: 19_900, output: 5 } };
const miss: Reply = { text: "Done.", usage: { input: 20_000, output: 5 } };

test("/stats books each request to its own day and model", async () => {
  using _ = { [Symbol.dispose]: () => setSystemTime() };
  await using app = pricedApp({ otherwise: costing(1) });
  const session = await app.open();
  for (const day of [1, 2, 24, 25]) {
    setSystemTime(new Date(2030, 0, day, 0, 1));
    await session.submit("go");
  }
  setSystemTime(new Date(2030, 0, 31, 12));
  await session.submit("/model --session small");
  await session.submit("go");
  const before = await shown(session, "/stats");
  expect(before).toContain("This project, 7 days 1 2 200k $1.10\nThis project, 30 days 1 4 400k $3.10");
  expect(before).toMatch(/Fri 01-25 1 1 100k \$1\.00 ■+\nSat 01-26 –/);
  expect(before).toMatch(/big 3 300k \$3\.00 ■{16}\n\S+small 1 100k \$0\.10 ■{5}$/);
});

test("a fork or an import adds nothing to /stats", async () => {
  await using app = pricedApp({ otherwise: costing(1) });
  const session = await app.open({ attends: [] });
  await session.submit("go");
  for (const command of ["/share", "/fork"]) expect((await session.submit(command)).problem).toBeUndefined();
  const [page = ""] = new Bun.Glob("shares/*.html").scanSync({ cwd: app.chantoHome, absolute: true });
  expect((await app.run(["import-session", page])).stdout).toContain("Imported");
  expect(await shown(session, "/stats")).toContain("All projects, 7 days 1 1 100k $1.00");
});

test.each([
  ["/model --session small", "the model changed"],
  ["/effort low", "the effort changed"],
  ["/think off", "thinking was switched"],
  ["/quiet on", "the system prompt changed"],
  ["/compact", "the conversation was compacted"],
  ["/undo", "the conversation was rewound"],
  ["pause", "it had probably expired"],
  ["/cost", "the server dropped it"],
])("/insights names the cause of a cache break after %s", async (action, cause) => {
  using _ = { [Symbol.dispose]: () => setSystemTime() };
  await using app = pricedApp({ script: [miss, hit], otherwise: hit });
  const session = await app.open({}, ["The summary."]);
  await session.submit("one");
  await session.submit("two");
  expect(await shown(session, "/insights")).toContain("No large output");
  if (action === "pause") setSystemTime(Date.now() + 6 * 60_000);
  else expect((await session.submit(action)).problem).toBeUndefined();
  app.server.script.push(miss);
  await session.submit("three");
  expect((await shown(session, "/insights")).match(/Cache break: .*/g)).toEqual([
    expect.stringContaining(`Cache break: ${cause}`),
  ]);
});

test("a changed tool list, a context edit and a displaced local cache are named, and a server with no cache is not blamed", () => {
  const request = (time: number, cacheRead: number, tools = 1, agent?: string) => ({
    model: "local/big",
    time,
    agent,
    setup: { system: 1, tools, think: true },
    usage: { input: 9000 - cacheRead, cacheRead, cacheWrite: 0, output: 1, costUsd: 0 },
  });
  const requests = [
    request(1, 8000),
    request(2, 0, 2),
    request(4, 2000, 2),
    request(5, 0, 3, "Explore"),
    request(6, 0, 2),
  ];
  expect(cacheBreaks(requests, [{ kind: "context-edit", time: 3 }])).toMatchObject([
    { what: expect.stringContaining("tool list"), tokens: 9000 },
    { what: expect.stringContaining("results were removed"), tokens: 7000 },
    { what: expect.stringContaining("took its place"), tokens: 9000 },
  ]);
  expect(cacheBreaks([request(1, 0), request(2, 0, 2)], [])).toEqual([]);
});

test("insights rank large outputs, repeated reads and futile reruns, from the shell too", async () => {
  const read = (file_path: string) => call("Read", { file_path });
  const run = call("Bash", { command: "ls missing" });
  const fix = call("Write", { file_path: "new.txt", content: "x" });
  await using app = pricedApp({
    files: { "big.txt": "a line of some length\n".repeat(900), "small.txt": "small text\n".repeat(50) },
    script: [read("small.txt"), read("big.txt"), read("small.txt"), run, run, fix, run, "Done."],
  });
  await app.print("go", "--mode", "acceptEdits");
  const { stdout } = await app.run(["insights"]);
  expect(stdout.match(/^~.*/gm)).toEqual([
    expect.stringMatching(/Read\(big.txt\) filled \d+% of the context/),
    expect.stringMatching(/Read\(small.txt\) was repeated with no change {2}/),
    expect.stringMatching(/Bash\(ls missing\) failed again with nothing changed {2}/),
  ]);
  expect((await app.run(["insights", "--last", "x"])).stderr).toContain("Use --last with a number");
});

test("/usage sets the subagents' model and cap, and undoes them", async () => {
  const task = call("Task", { description: "look", prompt: "Look" });
  await using app = pricedApp({ script: [task, "a", "b", task, "a", "b"] });
  const session = await app.open();
  expect(await shown(session, "/usage cheaper")).toContain("No model is known to be cheaper");
  expect(await shown(session, "/usage limit 0")).toContain("not a number of agents");
  await session.submit("/usage cheaper small");
  await session.submit("/usage limit 3");
  await session.submit("go");
  expect(await shown(session, "/usage")).toMatch(
    /stated no rate limits[\s\S]*Subagents use \S+small\nAgents at once 3/,
  );
  await session.submit("/usage cheaper off");
  await session.submit("go");
  expect(app.server.requests.map(({ model }) => model)).toEqual(["big", "small", "big", "big", "big", "big"]);
});

test("rate limits are read in both providers' forms", () => {
  const headers = new Headers({
    "anthropic-ratelimit-input-tokens-limit": "30000",
    "anthropic-ratelimit-input-tokens-remaining": "12000",
    "anthropic-ratelimit-input-tokens-reset": "2030-01-01T00:00:30Z",
    "x-ratelimit-limit-requests": "60",
    "x-ratelimit-remaining-requests": "59",
    "x-ratelimit-reset-requests": "1s",
    "x-ratelimit-remaining-tokens-minute": "100",
    "x-ratelimit-reset-tokens-minute": "45.5",
  });
  expect(providerLimits("A provider", headers, Date.UTC(2030, 0, 1))).toMatchObject({
    rows: [
      ["input tokens", "12000 of 30000", "in 30s"],
      ["requests", "59 of 60", "after 1s"],
      ["tokens minute", "100", "after 46s"],
    ],
  });
});

test("/status names where the key comes from, and never the key", async () => {
  await using app = pricedApp({ config: 'api_key = "sk-scripted-0123456789"', script: [costing(0.25)] });
  const session = await app.open();
  await session.submit("Fix the cart");
  const text = await shown(session, "/status");
  expect(text).toMatch(/Credential .*api_key[\s\S]*Context 25k of 1M[\s\S]*Title Fix the cart[\s\S]*Cost \$0\.25/);
  expect(text).not.toContain("sk-scripted");
});
