import { expect, test } from "bun:test";
import { claimsIn, unsupported } from "../../src/features/optimize/claims.ts";
import { bareText } from "../../src/view/bare.ts";
import { toText } from "../../src/view/line.ts";
import { renderBlock } from "../../src/view/transcript/render.ts";
import { Transcript } from "../../src/view/transcript/transcript.ts";
import { App, call } from "../support/index.ts";

const files = { "cart.ts": "export const MAX_ITEMS = 250;\nexport function total() {}\n" };
const read = { ...call("Read", { file_path: "cart.ts" }), text: "Let me look.", reasoning: "Pondering." };
const drawn = ({ blocks }: Transcript, expanded = false) =>
  toText(
    blocks
      .filter(({ kind }) => kind !== "receipt")
      .flatMap((block) => renderBlock(block, { width: 80, color: false, expanded })),
  );

test("CHANTO_OPTIMIZE adds fixed instructions, and refuses a name that it does not know", async () => {
  await using app = new App({ files, script: ["Hi.", read, "Hi."] });
  await app.print("go");
  await app.run(["-p", "go"], { env: { CHANTO_OPTIMIZE: "Concise, quiet" } });
  const [plain, first, second] = app.server.requests.map(({ system }) => system);
  expect(first?.replace(plain ?? "", "")).toMatch(/^\s+Keep your prose brief.*\s+Write no narration.*$/);
  expect(second).toBe(first);
  expect((await app.run(["-p", "go"], { env: { CHANTO_OPTIMIZE: "fast" } })).stderr).toContain('no switch "fast"');
});

test("the Concise output style takes the place of concise_prose", async () => {
  await using app = new App({ config: 'output_style = "Concise"\n[optimize]\nconcise_prose = true', script: ["Hi."] });
  await (await app.open()).submit("go");
  expect(app.server.requests[0]?.system).not.toContain("Keep your prose brief");
});

test.each([
  [["--quiet"], "auto"],
  [["--mode", "plan", "--quiet"], "plan"],
  [["--quiet", "--sandbox", "read-only"], "default"],
  [[], "default"],
])("%p starts in %s mode", async (flags, mode) => {
  await using app = new App({ config: "[optimize]\nquiet = true" });
  expect((await app.print("/status", ...flags)).stdout).toMatch(new RegExp(`Mode +${mode} · quiet`));
});

test("the quiet view keeps the steps out until they are expanded, live and resumed", async () => {
  await using app = new App({ files, script: [read, "All fine."] });
  const session = await app.open();
  await session.submit("/quiet on");
  await session.submit("/reload");
  const start = await session.client.snapshot({ entries: true });
  const live = new Transcript(start);
  await session.submit("go");
  for (const event of session.events.filter(({ seq }) => seq > start.seq)) {
    live.apply(event);
    expect(drawn(live)).not.toMatch(/look|cart|Pondering/);
  }
  for (const transcript of [live, new Transcript(await session.client.snapshot({ entries: true }))]) {
    expect(drawn(transcript)).toBe("\n> go\n\n  All fine.");
    expect(drawn(transcript, true)).toMatch(/Pondering[\s\S]*Let me look[\s\S]*cart\.ts[\s\S]*All fine/);
  }
  await session.submit("/transcript");
  expect(bareText({ kind: "group", views: session.views.slice(-1) })).toMatch(/Let me look[\s\S]*Read +cart\.ts/);
});

test("quiet prints only the summary in --plain, and in -p even with --verbose", async () => {
  await using app = new App({ files, script: [read, "All fine.", read, "All fine."] });
  for (const run of [
    () => app.run(["--plain", "--quiet"], { stdin: "go\n" }),
    () => app.print("go", "--quiet", "--verbose"),
  ]) {
    const { stdout, stderr } = await run();
    expect(stdout).toContain("All fine.");
    expect(stdout + stderr).not.toMatch(/look|cart|Pondering/);
  }
});

test("provenance sends an answer back once, and warns each time", async () => {
  const script = [read, "MAX_ITEMS is 300 in cart.ts.", "It is 25, see sum()."];
  await using app = new App({ files, script, otherwise: "It is 999.", config: "[optimize]\nprovenance = true" });
  const session = await app.open();
  expect(await session.submit("go")).toMatchObject({ outcome: "completed", steps: 3 });
  expect(app.server.requests[2]?.messages.at(-1)?.text).toContain("300");
  expect(await session.submit("And with no tool?")).toMatchObject({ steps: 1 });
  expect(session.notices).toEqual([
    "Not found in this turn's tool output: 300.",
    "Not found in this turn's tool output: 25, sum.",
  ]);
});

test.each([
  [
    "Set `API_KEY` and $HOME_DIR in ./src/a.ts:42, then call cart.total().",
    ["API_KEY", "HOME_DIR", "src/a.ts", "42", "total"],
  ],
  ["10. All 3 tests pass in 1.5s on v2.10.1, with 1,200 rows and 15% less.", ["3", "1.5", "2.10.1", "1200", "15"]],
  ["I changed 2 file(s) and/or utf8 text, e.g. for Node.js (see https://a.test/12.md).", []],
  [
    "Set `PORT` or $HOME in .env.local, `src/lib/` and ui/App.vue.",
    ["PORT", "HOME", ".env.local", "src/lib", "ui/App.vue"],
  ],
  ["I did NOT commit fix(cart): it is read/write, for React/Next.js.", []],
  ["Use .length, e.g./i.e. in src/**/*.test.ts, as **.gitignore** and .npmrc say.", [".gitignore", ".npmrc"]],
  ["```sh\nrun() 77\n```\nSee /etc/hosts.", ["/etc/hosts"]],
])("the claims in %p", (answer, claims) => {
  expect(claimsIn(answer).map(({ text }) => text)).toEqual(claims);
});

test("a number counts as found only where it stands whole", () => {
  expect(unsupported(claimsIn("42, 25, 1200 and 17"), "142 4.25 1,200 line17")).toEqual(["42", "25"]);
});

test("a name counts as found only where it stands whole", () => {
  const claims = claimsIn("tot(), total(), MAX_ITEM, art.ts, cart.ts and .env");
  expect(unsupported(claims, "src/cart.ts: total MAX_ITEMS app/.env")).toEqual(["tot", "MAX_ITEM", "art.ts"]);
});

test("provenance accepts a file's full path and a check's output, but not its own note", async () => {
  const config =
    '[optimize]\nprovenance = true\n[guardrails]\nchecks = ["echo $((6 * 7)) failed; exit 1"]\nmax_attempts = 2';
  await using app = new App({ files, config, otherwise: "42 tests fail, and MAX_ITEMS is 300." });
  app.server.script.push(read, `I read ${app.path("cart.ts")}.`);
  const { stderr } = await app.print("go", "--verify", "--dangerously-skip-permissions");
  expect(stderr.match(/(?<=tool output: ).*/g)).toEqual(["300.", "300."]);
});

test("the quiet view hides an answer that was sent back, and shows why", async () => {
  const script = [read, "It is 300.", "It is 250."];
  await using app = new App({ files, script, env: { CHANTO_OPTIMIZE: "all" } });
  const { stdout, stderr } = await app.run(["--plain"], { stdin: "go\n" });
  expect([stdout.match(/It is \d+/g), stderr]).toEqual([["It is 250"], expect.stringContaining("output: 300")]);
});
