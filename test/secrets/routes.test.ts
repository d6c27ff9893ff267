import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { App, call } from "../support/index.ts";

/** One made-up secret for each route, so that a leak names its route. */
const ROUTES = `typed mention shell instructions imported rule skill block command listing agent style commit file
  read grep edit report hook rename long notebook job`.split(/\s+/);
const S = Object.fromEntries(ROUTES.map((route) => [route, `v9Qx2Lm7${route}Tz4Kp8Wn`]));

test("a secret reaches neither the model, the events nor a file of Chanto's, by any route", async () => {
  const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7madeUpForTest";
  const key = `-----BEGIN PRIVATE KEY-----\n${body}\n${body}\n-----END PRIVATE KEY-----\n`;
  const hook = [{ hooks: [{ type: "command", command: "cat hook.txt" }] }];
  await using app = new App({
    git: true,
    files: {
      ".gitignore": ".env\n",
      ".env": ROUTES.map((route) => `${route.toUpperCase()}_TOKEN=${S[route]}\n`).join(""),
      "AGENTS.md": `Use ${S.instructions}. @more.md`,
      "more.md": S.imported,
      "sub/AGENTS.md": S.rule,
      ".claude/skills/deploy/SKILL.md": `---\ndescription: Deploy with ${S.listing}\n---\n${S.skill} !\`cat block.txt\``,
      ".claude/commands/ship.md": `Ship ${S.command} $ARGUMENTS`,
      ".claude/agents/helper.md": `---\nname: helper\ndescription: Helps ${S.agent}\n---\nYou know ${S.agent}`,
      ".claude/output-styles/mine.md": `---\nname: mine\n---\nSay ${S.style}`,
      ".claude/settings.json": JSON.stringify({
        outputStyle: "mine",
        hooks: { SessionStart: hook, UserPromptSubmit: hook },
      }),
      ...Object.fromEntries(
        "mention shell block grep hook report job".split(" ").map((route) => [`${route}.txt`, `key ${S[route]}\n`]),
      ),
      "sub/read.txt": S.read,
      "edit.txt": `a\n${S.edit}\n${key}`,
      "long.txt": `${"line\n".repeat(9000)}${S.long}\n${"line\n".repeat(9000)}`,
      "book.ipynb": JSON.stringify({ cells: [{ cell_type: "code", source: [S.notebook], outputs: [] }] }),
    },
    script: [
      call("Read", { file_path: "sub/read.txt" }),
      call("Read", { file_path: "book.ipynb" }),
      call("Grep", { pattern: "key", path: "grep.txt", output_mode: "content" }),
      call("Read", { file_path: "edit.txt" }),
      call("Edit", { file_path: "edit.txt", old_string: "a\n", new_string: "c\n" }),
      call("Bash", { command: "cat long.txt; cp edit.txt copy.txt; cat job.txt >&2; exit 1" }),
      call("Skill", { skill: "deploy" }),
      call("Agent", { description: "Look", prompt: "Look", subagent_type: "helper" }),
      call("Bash", { command: "cat report.txt" }),
      ...Array(12).fill("done"),
    ],
  });
  app.git("commit", "--allow-empty", "--message", `Add ${S.commit}`);
  app.write({ [`${S.file}.txt`]: "" });
  const session = await app.open({ trust: true });
  session.answers.push(...Array(9).fill({ decision: "allow" }));
  for (const line of [
    `Use ${S.typed} and @mention.txt`,
    "!cat shell.txt",
    `/ship ${S.typed}`,
    "/deploy",
    `/rename ${S.rename}`,
    "/diff",
    "/share",
    "/export",
  ])
    await session.submit(line);
  await session.close();

  const sent = app.server.requests.map(({ raw }) => raw).join("\n");
  const written = [
    ...new Bun.Glob("**").scanSync({ cwd: app.chantoHome, dot: true, absolute: true }),
    ...new Bun.Glob("{*.html,chanto*.md}").scanSync({ cwd: app.project, absolute: true }),
    // Checkpoints hold the files themselves, to put them back.
  ].filter((path) => !path.startsWith(`${app.chantoHome}/history/`));
  const places = {
    model: sent,
    ...Object.fromEntries(session.events.map((event, index) => [`${event.type} ${index}`, JSON.stringify(event)])),
    ...Object.fromEntries(written.map((path) => [path, readFileSync(path, "latin1")])),
  };
  const leaks = Object.entries(places).flatMap(([place, text]) =>
    Object.entries({ ...S, key: body }).flatMap(([route, secret]) =>
      text.includes(secret) ? [`${route} in ${place}`] : [],
    ),
  );
  expect(leaks).toEqual([]);
  // The other routes did carry their text to the model.
  expect(ROUTES.filter((route) => !sent.includes(`[REDACTED:${route.toUpperCase()}_TOKEN]`))).toEqual([
    "commit",
    "rename",
    "long",
  ]);
});
