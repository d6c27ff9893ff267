import { expect, test } from "bun:test";
import { FEATURES } from "../../src/app/features.ts";
import { releaseName, targetName } from "../../src/features/upgrade/names.ts";
import { VERSION } from "../../src/platform/version.ts";
import { findCommand, shippedCommands } from "../../src/session/dispatch.ts";
import { MockEditor } from "../ide/editor.ts";
import { small } from "../mcp/support.ts";
import { RunsApp } from "../runs/support.ts";
import { call, chantoCommand, type ModelRequest, type Step, writeFiles } from "../support/index.ts";
import { type Terminal, terminalWith } from "../support/terminal.ts";

const PROMISED = `
  customize reload plugin plugins help clear compact mode model models think effort context status cost usage
  skill-doctor insights stats resume sessions edit-prompt rename title loop autocompact plan recap cd background rewind
  undo redo init review code-review simplify debug batch fewer-permission-prompts security-review pr-comments diff
  output-style memory learned permissions allow deny sandbox tools mcp hooks skills agents peers todos tasks bashes fork
  share export copy btw verify outcome goal team bg runs schedule ide add-dir vision vim quiet transcript voice theme
  statusline terminal-setup login logout privacy-settings doctor feedback bug diagnostics release-notes upgrade config
  exit keybindings`
  .trim()
  .split(/\s+/);

const SUBCOMMANDS = `
  setup login logout providers models doctor logs insights memory customize check-extensions upgrade sessions share mcp
  plugin goal team runs attach daemon runner diagnostics`
  .trim()
  .split(/\s+/);

type Frontend = "tui" | "plain";
/** What is typed, and what then comes on the screen. `only` is for a line that differs between the two. */
type Line = [typed: string, shows: RegExp, only?: Frontend];

const ESC = "\x1b[27u";
const ENTER = "\r";

/** One session, in order. A line with no slash is a prompt, or the answer to a dialog. */
const TOUR: Line[] = [
  ["Write the note", /The note is written/],
  ["/todos", /\[x\] Tidy the note/],
  ["/diff", /note\.txt +\+1 -1\s+1 - first draft\s+1 \+ second draft/],
  ["/undo", /Rewound to before "Write the note"/],
  ["/redo", /Put back what the last rewind took/],
  ["/copy", /Copied 1 line/],
  ["/export out.md", /Exported to out\.md/],
  ["/share", /shares\/[\w-]+\.html/],
  ["/transcript", /Write +note\.txt +ok/],
  ["/rename Alpha one", /> \/rename Alpha one\s+Alpha one/],
  ["/title Alpha", /> \/title Alpha\s+Alpha/],
  ["/sessions", /\w{8} +Alpha +just now/],
  ["/status", /Title +Alpha/],
  ["/context", /System prompt +\d/],
  ["/cost", /openai\/scripted +\d+ +[\d.]+k/],
  ["/usage limit 3", /At most 3 agents/],
  ["/insights", /No large output, repeated read/],
  ["/stats", /This project, 7 days +1 +1/],
  ["/skill-doctor", /tidy +skill +\d/],
  ["/skills", /\/tidy +project +Tidies up/],
  ["/agents", /critic +project +inherit/],
  ["/tools", /Glob +\d+ +Find files/],
  ["/hooks", /SessionEnd .*true/],
  ["/mcp list", /small +connected, \d+ tool/],
  ["/plugin list", /No plugins are installed/],
  ["/plugins marketplace list", /no marketplaces/i],
  ["/reload", /Reloaded: 1 skill, 0 commands, 1 agent/],
  ["/peers", /No other session is open/],
  ["/bashes", /bash_1 .*sleep 600/],
  ["/tasks stop bash_1", /Stopped bash_1/],
  ["/schedule", /nightly/],
  ["/models", /openai\/other +127/],
  ["/model --session other", /Using openai\/other for this session/],
  ["/think off", /Thinking is off/],
  ["/effort high", /effort is high/],
  ["/autocompact 120k", /compacts at 120000 tokens/],
  ["/output-style Concise", /Output style: Concise/],
  ["/memory Likes green tea", /Saved the project memory likes-green-tea/],
  ["/learned add Use tabs", /Lesson 1 is accepted: Use tabs/],
  ["/allow Bash(make:*)", /Added the allow rule Bash\(make:\*\)/],
  ["/deny Bash(rm:*)", /Added the deny rule Bash\(rm:\*\)/],
  ["/permissions", /deny +Bash\(rm:\*\) +this session/],
  ["/fewer-permission-prompts", /need a rule/],
  ["/add-dir ../bin", /bin to the workspace/],
  ["/sandbox off", /Sandbox +off/],
  ["/verify full", /Verification +on, (all|full|the)/],
  ["/verify off", /Verification +off/],
  ["/theme nord", /The theme is nord/],
  ["/keybindings", /Created ~\/\.chanto\/keybindings\.json/],
  ["/terminal-setup", /add a line in every terminal/],
  ["/login", /groq .*127\.0\.0\.1/],
  ["/logout groq", /(Removed|Logged out).*groq/],
  ["/config max_turns 77", /max_turns = 77 +\(~\/\.chanto\/config\.toml\)/],
  ["/doctor", /✓ +Model +other on the server at 127/],
  ["/privacy-settings", /WebSearch +The model's queries go to html\.duckduckgo\.com/],
  ["/diagnostics on", /Diagnostics are on until/],
  ["/release-notes 0.1.0", /The first version\./],
  ["/upgrade --check", /is the newest release/],
  ["/ide list", /Neovim +\d+/],
  ["/voice status", /whisper/i],
  ["/vision off", /[Vv]ision is off/],
  ["/feedback Too chatty", /Too chatty\s+## Set-up[\s\S]*Save this report/],
  ["1", /Saved in ~\/\.chanto\/feedback\//],
  ["/bug It fell over", /It fell over\s+## Set-up[\s\S]*Save this report/],
  ["2", /The report was discarded/],
  ["/init topic-init", /Asked to Write the instructions.* topic-init/],
  ["/simplify topic-simplify", /Asked to Make the changed code simpler.* topic-simplify/],
  ["/debug topic-debug", /Asked to Find the cause.* topic-debug/],
  ["/batch topic-batch", /Asked to Carry out a large change.* topic-batch/],
  ["/security-review topic-audit", /Asked to Review a change for vulnerabilities.* topic-audit/],
  ["/pr-comments topic-pull", /Asked to Show the comments.* topic-pull/],
  ["/statusline topic-line", /Asked to Write a status line script.* topic-line/],
  ["/customize topic-wish", /Where should it apply/],
  ["1", /Asked to The user wants to change.* topic-wish[\s\S]*Found 1 skill/],
  ["/outcome topic-outcome", /Asked to Before any work starts.* topic-outcome[\s\S]*The outcome \w+ has failed/],
  ["/goal topic-goal", /Asked to Before any work starts.* topic-goal[\s\S]*The goal \w+ has failed/],
  ["/team topic-team", /Asked to You lead a team.* topic-team[\s\S]*no usable answer/],
  ["/review low topic-review", /Asked to Review a change for bugs.* topic-review/, "plain"],
  ["/review low topic-review", /agent_1 \(code-review\) finished\s+Asked to .*topic-review/, "tui"],
  ["/code-review high topic-deep", /Asked to Review a change for bugs.* topic-deep/, "plain"],
  ["/code-review high topic-deep", /agent_2 \(code-review\) finished\s+Asked to .*topic-deep/, "tui"],
  ["/loop 30m topic-loop", /Asked to .*topic-loop/],
  ["/loop stop", /[Ll]oop (has )?(stopped|ended)|Stopped the loop/],
  ["/recap", /> \/recap\s+Asked to .*(one|a) (line|sentence)/i],
  ["/compact topic-focus", /Edit the summary[\s\S]*Asked to .*topic-focus/],
  [ENTER, /Compacted [\d.]+k tokens/],
  ["/fork Beta", /Fork from before which prompt/, "tui"],
  [ENTER, /This is a fork/, "tui"],
  ["/fork Beta", /This is a fork/, "plain"],
  ["/clear\r/undo", /no earlier prompt to go back to/],
  ["One topic-one", /Asked to .*topic-one/],
  ["Two topic-two", /Asked to .*topic-two/],
  ["/rewind 2 conversation", /Rewound the conversation to before "Two topic-two"/],
  ["/edit-prompt 1 conversation Three topic-three", /Asked to .*topic-three/],
  ["/resume Alpha", /topic-loop\s+≡ Compacted .*[\s─]*>( Ask|$)/],
  ["/bg topic-run", /chanto attach \w+|\/runs attach \w+/],
  ["/runs", /\w+ +(queued|running|done) .*topic-run/],
  ["/plan", /Mode: plan/],
  ["/mode acceptEdits", /Mode: acceptEdits/],
  ["/cd sub", /Moved to .*\/sub/],
  ["/quiet on", /Quiet is on/],
  ["/btw topic-aside", /Asked to .*topic-aside/],
  [ESC, /> Ask, or/, "tui"],
  ["/vim", /INSERT/, "tui"],
  ["/vim", /Only the terminal UI has modal editing/, "plain"],
  ["/help", /\/feedback .*\(also \/bug\)[\s\S]*\/rename .*\(also \/title\)/],
];

/** Each ends its process. */
const ENDINGS = ["background", "exit"];

/** Says what kind of work it was given, and on what. */
function answer({ messages }: ModelRequest): Step {
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role !== "user") + 1);
  const all = unanswered.map(({ text }) => text).join("\n");
  const said = all.replace(/<chanto>.*?<\/chanto>/gs, "").trim() || all.replace("<chanto>", "").trim();
  return `Asked to ${said.slice(0, 60).replace(/\s+/g, " ")}… ${all.match(/topic-\w+/g)?.at(-1) ?? ""}`;
}

function scene(): RunsApp {
  const app = new RunsApp({
    git: true,
    models: ["scripted", "other"],
    config:
      'pr_status = false\nwarm_cache = false\nupgrade_url = "~/release"\n[[hooks.SessionEnd]]\ncommand = "true"\n',
    homeFiles: { "release/SHA256SUMS": `${"0".repeat(64)}  ${releaseName(VERSION, targetName(false))}.tar.gz\n` },
    files: {
      "note.txt": "first draft\n",
      "sub/file.txt": "",
      ".claude/skills/tidy/SKILL.md": "---\ndescription: Tidies up\n---\nTidy.",
      ".claude/agents/critic.md": "---\nname: critic\ndescription: Finds fault\n---\nFind fault.",
      ".chanto/runner.toml": '[[job]]\nname = "nightly"\nprompt = "Look around"\n',
      ".mcp.json": JSON.stringify({ mcpServers: { small: small() } }),
    },
    script: [
      call("Read", { file_path: "note.txt" }),
      call("Write", { file_path: "note.txt", content: "second draft\n" }),
      call("TodoWrite", { todos: [{ content: "Tidy the note", status: "completed", activeForm: "Tidying" }] }),
      call("Bash", { command: "sleep 600", run_in_background: true }),
      "The note is written.",
    ],
    otherwise: answer,
  });
  writeFiles(app.chantoHome, { "auth.json": JSON.stringify({ groq: { key: "unused", origin: app.server.origin } }) });
  new MockEditor(app);
  return app;
}

async function start(app: RunsApp, frontend: Frontend, ...words: string[]): Promise<Terminal> {
  const args = [
    ...words,
    "--trust",
    ...(frontend === "plain" ? ["--plain"] : []),
    "--allowed-tools",
    "Write,Bash(sleep:*)",
  ];
  const terminal = terminalWith(app, [...chantoCommand(), ...args], { columns: 150, rows: 130 });
  await terminal.sees(/^>/m);
  return terminal;
}

test("every promised command is registered, and the tour leaves none out", async () => {
  const commands = await shippedCommands(FEATURES);
  const slash = commands.filter(({ subcommand }) => !subcommand?.only);
  const fromShell = commands.filter(({ subcommand }) => subcommand);
  expect(PROMISED.filter((name) => !findCommand(slash, name))).toEqual([]);
  expect(SUBCOMMANDS.filter((name) => !findCommand(fromShell, name))).toEqual([]);

  const names = commands.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
  const toured = [...TOUR.map(([typed]) => /^\/(\S+)/.exec(typed)?.[1]), ...ENDINGS];
  expect(PROMISED.filter((name) => !toured.includes(name))).toEqual([]);
});

const FRONTENDS = ["tui", "plain"] as const;

test.each(FRONTENDS)(
  "each command does its work in %s",
  async (frontend) => {
    await using app = scene();
    const terminal = await start(app, frontend);
    for (const [typed, shows, only = frontend] of TOUR) {
      if (only !== frontend) continue;
      // Otherwise the line would pass without its command.
      expect(`${terminal.screen}\n> ${typed}`).not.toMatch(shows);
      const isKey = typed === ESC || typed === ENTER;
      const isChoice = /^\d$/.test(typed);
      // A dialog takes no keys at first, and a rewind leaves its prompt in the box.
      if (isKey || isChoice) await Bun.sleep(300);
      else terminal.press("ctrl+u");
      terminal.type(isKey || (isChoice && frontend === "tui") ? typed : typed + ENTER);
      await terminal.sees(shows);
    }
    terminal.send("/exit");
    expect(await terminal.exited()).toBe(0);
    expect(app.read("out.md")).toContain("The note is written.");
  },
  120_000,
);

test.each(FRONTENDS)("/background hands the conversation to a run, and leaves %s", async (frontend) => {
  await using app = new RunsApp({ otherwise: answer });
  const terminal = await start(app, frontend, "Begin topic-first");
  await terminal.sees(/Asked to .*topic-first/);
  terminal.send("/background Go on topic-next");
  expect(await terminal.exited()).toBe(0);
  await app.reaches(/chanto attach (\w+)/.exec(terminal.screen)?.[1] ?? "", "done");
  expect(app.server.last.userText).toMatch(/topic-first.*topic-next/s);
});
