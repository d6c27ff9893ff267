import { expect, test } from "bun:test";
import type { Todo } from "../../src/protocol/call.ts";
import { toAnsi } from "../../src/view/ansi.ts";
import { workPanel, workRows } from "../../src/view/background.ts";
import { footerLines, headerLines, todoLines } from "../../src/view/chrome.ts";
import { tokenCount } from "../../src/view/format.ts";
import { toText } from "../../src/view/line.ts";
import { resolveTheme } from "../../src/view/theme/resolve.ts";
import { STATUS, Stage } from "./stage.ts";

test("the working line says what each wait is for", () => {
  const stage = new Stage();
  const said: unknown[] = [stage.working()];
  const after = (ms: number, ...events: Parameters<Stage["emit"]>) => {
    stage.now += ms;
    stage.emit(...events);
    said.push(stage.working());
  };
  stage.prompt("go");
  after(0);
  after(3000);
  after(1000, { type: "prefill", done: 620, total: 1000 });
  after(20_000);
  stage.emit(...Array(40).fill({ type: "text", text: "word" }));
  after(1000, { type: "text", text: "word" });
  after(0, {
    type: "call-delta",
    index: 0,
    id: "c",
    name: "Write",
    json: `{"file_path":"src/rates.py","content":"${"x\\n".repeat(83)}`,
  });
  stage.reply();
  after(0, { type: "interaction", interaction: { id: "q", kind: "confirm", title: "Sure?", unattended: false } });
  after(60_000, { type: "interaction-end", id: "q" });
  after(0, { type: "activity", text: "Pulling qwen3", fraction: 0.5 });
  stage.end();
  after(0);
  expect(said).toMatchInlineSnapshot(`
    [
      undefined,
      "⠹ Waiting for the model · 0s · esc stops",
      "⠹ Loading the model and reading the prompt · 3s · esc stops",
      "⠹ Reading the prompt 62% · 4s · esc stops",
      "⠹ Reading the prompt 62% · no reply for 20s · 24s · esc stops",
      "⠹ Answering · 25s · 41 tok/s · esc stops",
      "⠹ Writing rates.py (84 lines) · 25s · 121 tok/s · esc stops",
      "? Waiting for you · 25s",
      "⠹ Running · 25s · esc stops",
      "⠹ Pulling qwen3 · ━━━━━━━━──────── · 50% · 25s · esc stops",
      undefined,
    ]
  `);
});

test("a narrow footer drops speed, then branch, then model, and never mode or context", () => {
  expect([64, 48, 38, 22].map((width) => toText(footerLines(STATUS, { width, speed: 41 })))).toMatchInlineSnapshot(`
    [
      "default · qwen3-coder:30b · main · 41 tok/s            4% of 64k",
      "default · qwen3-coder:30b · main       4% of 64k",
      "default · qwen3-coder:30b    4% of 64k",
      "default      4% of 64k",
    ]
  `);
  expect(toText(footerLines({ ...STATUS, mode: "bypassPermissions" }, { width: 30 }))).toBe(
    "bypass permissions   4% of 64k",
  );
});

test("the footer shows a pull request for the branch, troubled servers only, and a status line's colours", () => {
  const mcpServers = [{ name: "a", status: "connected" } as const, { name: "b", status: "failed" } as const];
  const statusLine = "\x1b[32mok\x1b[0m \x1b]0;title\x07\x1b[2Jnow";
  const lines = footerLines(
    { ...STATUS, pullRequest: "PR #12 approved", awake: true, mcpServers, statusLine },
    { width: 90 },
  );
  expect(toText(lines)).toMatchInlineSnapshot(`
    "default · qwen3-coder:30b · PR #12 approved · 1 MCP down, /mcp · awake           4% of 64k
    ok now"
  `);
  expect(lines[1]?.spans[0]).toEqual({ text: "ok", fg: "success" });
});

test("the header names the project and the last session", () => {
  const lastSession = { title: "Fix cart discount", time: 0 };
  expect(toText(headerLines({ ...STATUS, lastSession }, "0.1", 60, 7_300_000))).toBe(
    "chanto 0.1 · /shop · AGENTS.md\nLast here: Fix cart discount, 2h ago · /resume",
  );
});

test("long lists show a window around what matters", () => {
  const todos = [..."abcdefghi"].map(
    (content, at): Todo => ({ content, status: at < 3 ? "completed" : at === 3 ? "in_progress" : "pending" }),
  );
  const jobs = [..."123456"].map((id) => ({ id: `bash_${id}`, label: "npm run dev", startedAt: 0 }));
  expect(
    `\n${toText([...todoLines(todos, 40), ...workPanel(workRows({ jobs, agents: [] }), { width: 40, now: 0, selected: 2, maxRows: 3 }).lines])}\n`,
  ).toMatchInlineSnapshot(`
    "
      ✓ c                3 of 9 done, ctrl+t
      ● d
      ○ e
      ○ f
      ○ g
     ⚙ npm run dev · bash_2
    >⚙ npm run dev · bash_3 · x stops
       ↓ 3 more
    "
  `);
});

test("token counts read as windows are sold", () => {
  expect([950, 36_200, 65_536, 128_000, 999_999, 1_048_576].map(tokenCount)).toEqual([
    "950",
    "36.2k",
    "64k",
    "128k",
    "1M",
    "1M",
  ]);
});

test("auto follows the terminal's answer, then COLORFGBG, and is otherwise dark", () => {
  const auto = (reported?: "dark" | "light", COLORFGBG?: string) =>
    resolveTheme({ base: "auto" }, reported, { COLORFGBG }).background;
  expect([auto("dark", "0;15"), auto(undefined, "0;default;15"), auto(undefined, "15;0"), auto()]).toEqual([
    "dark",
    "light",
    "dark",
    "dark",
  ]);
});

test("a custom theme's background picks the code colours", () => {
  const { colors } = resolveTheme({ base: "nord", background: "light" }, undefined, {});
  expect(colors.keyword).toBe(resolveTheme({ base: "light" }, undefined, {}).colors.keyword);
  expect(colors.accent).toBe("#88c0d0");
});

test("ANSI output has colours and links, and under NO_COLOR only weight", () => {
  const lines = [{ spans: [{ text: "a", fg: "accent", bg: "error", bold: true, link: "https://x.dev/" } as const] }];
  const choice = { base: "dark", colors: { accent: "#010203", error: 9 } };
  const linked = (codes: string) => `\x1b]8;;https://x.dev/\x1b\\\x1b[${codes}ma\x1b[0m\x1b]8;;\x1b\\`;
  expect(toAnsi(lines, resolveTheme(choice, undefined, {}))).toBe(linked("1;38;2;1;2;3;101"));
  expect(toAnsi(lines, resolveTheme(choice, undefined, { NO_COLOR: "1" }))).toBe(linked("1"));
});

test("a server that is connecting is not counted as down", () => {
  const mcpServers = (["failed", "pending", "pending"] as const).map((status, at) => ({ name: `s${at}`, status }));
  expect(toText(footerLines({ ...STATUS, mcpServers }, { width: 100 }))).toContain(
    "1 MCP down, /mcp · 2 MCP connecting",
  );
});
