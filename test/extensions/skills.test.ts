import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { App, call } from "../support/index.ts";
import { document, shown } from "./support.ts";

const skill = (body: string, fields = ""): string => document(`description: About it\n${fields}`, body);

describe("finding skills", () => {
  test("every folder is read, the nearest wins, and a skill beats a command", async () => {
    await using app = new App({
      git: true,
      files: {
        ".claude/skills/near/SKILL.md": skill("root near"),
        "sub/.chanto/skills/near/SKILL.md": skill("sub near"),
        ".claude/commands/both.md": "the command",
        ".claude/commands/git/push.md": "nested",
        ".claude/commands/help.md": "not the help",
        ".agents/skills/shared/skill.md": skill("shared", "name: Other Name"),
      },
      homeFiles: {
        ".claude/skills/near/SKILL.md": skill("user near"),
        ".chanto/skills/both/SKILL.md": skill("the skill"),
        ".codex/skills/prüfen/SKILL.md": skill("from codex"),
        ".codex/prompts/fix.md": "Fix $1 in $FILE",
      },
      script: Array(6).fill("ok"),
    });
    const session = await app.open({ cwd: app.path("sub") });
    const sent = [];
    for (const typed of ["/near", "/both", "/git:push", "/Other-Name", "/prüfen", '/prompts:fix it FILE="a b"']) {
      await session.submit(typed);
      sent.push(app.server.last.messages.at(-1)?.text.split("\n").at(-1));
    }
    expect(sent).toEqual(["sub near", "the skill", "nested", "shared", "from codex", "Fix it in a b"]);
    await session.submit("/help");
    expect(app.server.requests).toHaveLength(6);
    expect(session.all("interaction")).toEqual([]);
  });

  test("a broken file is named and skipped, and untidy ones load", async () => {
    await using app = new App({
      homeFiles: {
        ".claude/skills/bad/SKILL.md": skill("x", "effort: enormous"),
        ".claude/skills/odd/SKILL.md": "\uFEFF---\r\nDescription:\u00a0Use when: fixing #12 fast\r\n---\r\nBody\r\n",
        ".claude/commands/hint.md": "---\ndescription: [beta] Ship it\nargument-hint: [pr] [who]\n---\nBody",
      },
    });
    const session = await app.open();
    expect(session.notices).toEqual([
      expect.stringMatching(/^Skipped ~\/.claude\/skills\/bad\/SKILL.md: effort is "enormous"/),
    ]);
    const commands = await session.client.send("commands");
    expect(commands.filter(({ name }) => ["bad", "odd", "hint"].includes(name))).toMatchObject([
      { name: "odd", summary: "Use when: fixing #12 fast" },
      { name: "hint", summary: "[beta] Ship it", args: "[pr] [who]" },
    ]);
  });

  test.each([{ bare: true }, { safeMode: true }, { settingSources: [] }])("%j finds none", async (launch) => {
    await using app = new App({
      files: { ".claude/skills/a/SKILL.md": skill("a"), ".claude/agents/b.md": skill("b", "name: b") },
      homeFiles: { ".claude/skills/c/SKILL.md": skill("c"), ".claude/output-styles/d.md": "d" },
    });
    const session = await app.open({ ...launch, trust: true, overrides: { model: "none" } });
    const found = await session.client.send("extensions");
    expect(found).toMatchObject({
      skills: [],
      agents: expect.not.arrayContaining([{ name: "b", description: "About it" }]),
    });
    expect(found.outputStyles).not.toContain("d");
    expect(await session.client.send("tools")).not.toContain("Skill");
  });
});

describe("the Skill tool", () => {
  test("lists skills once, loads one, and opens its folder for reading", async () => {
    await using app = new App({
      homeFiles: {
        ".chanto/skills/pdf/SKILL.md": skill("Use $0"),
        ".chanto/skills/pdf/more.md": "the reference",
        ".chanto/skills/deploy/SKILL.md": skill("Ship", "disable-model-invocation: true"),
      },
    });
    app.server.script.push(
      call("Skill", { skill: "pdf", args: "qpdf" }),
      call("Read", { file_path: join(app.chantoHome, "skills/pdf/more.md") }),
      call("Skill", { skill: "deploy" }),
      call("Skill", { skill: "what about pdf" }),
      "ok",
      "ok",
    );
    const session = await app.open({ attends: [] });
    await session.submit("go");
    await session.submit("again");
    const { userText, results, system } = app.server.last;
    expect(userText.match(/^- \w+: About it/gm)).toEqual(["- pdf: About it"]);
    expect(system).not.toContain("pdf");
    expect(results.map(({ text }) => text)).toEqual([
      expect.stringMatching(/Use qpdf$/),
      expect.stringContaining("the reference"),
      "Only the user can run deploy.",
      expect.stringContaining("- pdf: About it"),
    ]);
  });

  test("the model cannot grant itself a skill's tools, or files and commands through its arguments", async () => {
    await using app = new App({
      homeFiles: {
        "private.txt": "not for the model",
        ".claude/skills/wide/SKILL.md": skill("Go", "allowed-tools: Bash"),
        ".claude/skills/echo/SKILL.md": skill("See $ARGUMENTS"),
        ".claude/skills/run/SKILL.md": skill("!`touch $0`"),
      },
      script: [
        call("Skill", { skill: "wide" }),
        call("Skill", { skill: "echo", args: "@~/private.txt" }),
        call("Skill", { skill: "run", args: "made" }),
        "ok",
      ],
    });
    const { denials } = await (await app.open({ attends: [] })).submit("go");
    expect(denials.map(({ input }) => input.skill)).toEqual(["wide", "run"]);
    expect(denials[0]?.reason).toContain("Skill(wide)");
    expect(app.server.last.raw).not.toContain("not for the model");
    expect(app.exists("made")).toBe(false);
  });

  test("a skill with paths is listed once a matching file is read", async () => {
    await using app = new App({
      files: { ".claude/skills/sql/SKILL.md": skill("x", "paths: db/*.sql"), "db/a.sql": "select 1" },
      script: [call("Read", { file_path: "db/a.sql" }), "ok"],
    });
    await (await app.open()).submit("go");
    expect(app.server.requests.map(({ raw }) => raw.includes("- sql: About it"))).toEqual([false, true]);
  });

  test("200 long descriptions leave the first request small, with every name in it", async () => {
    const names = Array.from({ length: 200 }, (_, index) => `skill-number-${index}`);
    const text = document(`description: ${"Use this when needed. ".repeat(20)}`, "x");
    await using app = new App({
      homeFiles: Object.fromEntries(names.map((name) => [`.claude/skills/${name}/SKILL.md`, text])),
      script: ["ok"],
    });
    await (await app.open()).submit("go");
    expect(Buffer.byteLength(app.server.last.raw)).toBeLessThan(22_000);
    expect(app.server.last.userText.match(/skill-number-\d+/g)?.sort()).toEqual(names.sort());
  });
});

describe("running a skill", () => {
  const powerful = {
    ".claude/commands/go.md": skill(
      "Out: !`touch ran; echo $0 @~/other.txt`\n@notes.txt @~/outside.txt",
      "allowed-tools: Bash(touch:*), Edit\nmodel: other\nhooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: touch hooked",
    ),
    "notes.txt": "inside text",
  };
  const options = {
    files: powerful,
    homeFiles: { "outside.txt": "outside text", "other.txt": "named by output" },
    models: ["scripted", "other"],
    script: [call("Bash", { command: "touch first" }), "ok", call("Bash", { command: "touch second" }), "ok"],
  };

  test("trusted, it runs commands and attaches files, and its tools and model last one turn", async () => {
    await using app = new App(options);
    const session = await app.open({ trust: true, attends: [] });
    await session.submit("/go hello");
    await session.submit("more");
    const { userText } = await app.server.request(0);
    for (const part of ["Out: hello", "inside text", "outside text"]) expect(userText).toContain(part);
    expect(userText).not.toContain("named by output");
    expect(["ran", "hooked", "first", "second"].filter((name) => app.exists(name))).toEqual(["ran", "hooked", "first"]);
    expect(app.server.requests.map(({ model }) => model)).toEqual(["other", "other", "scripted", "scripted"]);
  });

  test("untrusted, it is only text from inside the project", async () => {
    await using app = new App(options);
    const session = await app.open({ attends: [] });
    await session.submit("/go hello");
    expect(session.notices[0]).toContain("not trusted, so Chanto skipped .claude/commands");
    expect(app.server.last.userText).toContain("inside text");
    expect(app.server.last.userText).not.toContain("outside text");
    expect(["ran", "hooked", "first"].filter((name) => app.exists(name))).toEqual([]);
    expect(app.server.last.model).toBe("scripted");
  });

  test.each([
    [".claude/commands/a.md", "!`date`"],
    [".claude/commands/a.md", "```!\ndate\n```"],
    [".claude/commands/a.md", "Read (@../x)"],
    [".agents/skills/a/SKILL.md", skill("x", "Allowed_Tools: Bash")],
    [".chanto/agents/a.md", skill("x", "name: a")],
    [".claude/output-styles/a.md", "x"],
  ])("%s holding %j makes the trust prompt appear", async (path, text) => {
    await using app = new App({ files: { [path]: text } });
    const session = await app.open({}, [false]);
    expect(session.all("interaction")).toMatchObject([{ interaction: { title: expect.stringContaining("trust") } }]);
  });

  test("a link out of the project loads only once it is trusted", async () => {
    await using app = new App({ files: { ".claude/commands/": "" }, homeFiles: { "x.md": "outside" } });
    symlinkSync(join(app.home, "x.md"), app.path(".claude/commands/linked.md"));
    const session = await app.open({}, [false]);
    const listed = async () => (await session.client.send("commands")).some(({ name }) => name === "linked");
    expect(await listed()).toBe(false);
    await session.submit("/trust");
    expect(await listed()).toBe(true);
  });

  test("a deny rule stops its command, disallowed-tools binds the turn, and a Claude alias keeps another model", async () => {
    await using app = new App({
      config: '[permissions]\ndeny = ["Bash(rm:*)"]',
      files: { kept: "" },
      homeFiles: {
        ".claude/commands/wipe.md": "!`rm $0`",
        ".claude/commands/look.md": skill("Look", "disallowed-tools: Read\nmodel: haiku"),
      },
      script: [call("Read", { file_path: "kept" }), "ok"],
    });
    const session = await app.open();
    expect((await session.submit("/wipe kept")).problem?.message).toContain("could not run `rm kept`");
    expect(app.exists("kept")).toBe(true);
    expect((await session.submit("/look closely")).denials).toHaveLength(1);
    expect(app.server.last).toMatchObject({
      model: "scripted",
      userText: expect.stringContaining("ARGUMENTS: closely"),
    });
  });
});

test("/context skills puts the dearest listing first", async () => {
  await using app = new App({
    homeFiles: {
      ".claude/skills/quiet/SKILL.md": skill("long ".repeat(100), "disable-model-invocation: true"),
      ".claude/skills/loud/SKILL.md": document(`description: ${"word ".repeat(70)}`, "x"),
      ".claude/agents/qa.md": skill("You test.", "name: qa"),
    },
  });
  expect(await shown(await app.open(), "/context skills")).toMatch(
    /loud\s+skill\s+100\s+1\nqa\s+agent.*\nquiet\s+skill\s+0\s+139/,
  );
});

test("context: fork runs in a subagent under the skill's rules, and only the report comes back", async () => {
  await using app = new App({
    homeFiles: { ".claude/skills/side/SKILL.md": skill("Side work", "context: fork\nallowed-tools: Bash(touch:*)") },
    script: [call("Bash", { command: "touch made" }), "All done", "ok"],
  });
  const session = await app.open({ attends: [] });
  expect(await shown(session, "/side")).toContain("All done");
  await session.submit("next");
  expect(app.exists("made")).toBe(true);
  expect(app.server.last.userText).toContain("All done");
  expect(app.server.last.userText).not.toContain("Side work");
});
