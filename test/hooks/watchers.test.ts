import { expect, test } from "bun:test";
import { BYPASS, openWith, small } from "../mcp/support.ts";
import { FakeClock } from "../support/fake-clock.ts";
import { type App, call, eventually } from "../support/index.ts";
import { RECORD, run, seen, specific, withHooks } from "./support.ts";

const heard = (app: App) =>
  eventually(
    () => seen(app)[0],
    () => "a hook to run",
  );

test("a minute without input after a turn is an idle_prompt, and a new turn starts the minute again", async () => {
  using clock = new FakeClock("2030-01-01T12:00:00Z");
  await using app = withHooks({ Notification: [run(RECORD, {}, "idle_prompt")] }, { otherwise: "Done" });
  const session = await app.open();
  for (const prompt of ["One", "Two"]) {
    await session.submit(prompt);
    await session.client.snapshot();
    clock.advance(59_000);
  }
  expect(clock.pending).toBe(1);
  expect(session.all("hook-start")).toEqual([]);
  clock.advance(1000);
  expect(await heard(app)).toMatchObject({ hook_event_name: "Notification", notification_type: "idle_prompt" });
});

test("watchPaths adds files for FileChanged", async () => {
  await using app = withHooks({
    SessionStart: [run(specific({ watchPaths: ["conf/app.ini"] }))],
    FileChanged: [run(RECORD)],
  });
  await app.open();
  app.write({ "conf/app.ini": "a=1" });
  expect(await heard(app)).toMatchObject({ file_path: app.path("conf/app.ini"), event: "add" });
});

test("a server's question is an elicitation_dialog", async () => {
  const schema = { type: "object", properties: {} };
  await using app = withHooks({ Notification: [run(RECORD)] }, { script: [call("mcp__s__ask", { schema }), "Done"] });
  const session = await openWith(app, { s: small() }, BYPASS);
  session.answers.push(false);
  await session.submit("Go");
  expect(await heard(app)).toMatchObject({ notification_type: "elicitation_dialog" });
});

test("hooks hear of instructions, an added folder and a compaction, and can refuse a skill's shell block", async () => {
  const events = ["InstructionsLoaded", "DirectoryAdded", "PreCompact", "PostCompact"];
  await using app = withHooks(
    {
      ...Object.fromEntries(events.map((event) => [event, [run(RECORD)]])),
      PreSkillShellCommand: [run("echo not now >&2; exit 2", {}, "stamp")],
    },
    {
      files: { "CLAUDE.md": "Be brief." },
      homeFiles: { "other/": "", ".claude/commands/stamp.md": "Do !`touch stamped`" },
      otherwise: "Done",
    },
  );
  const session = await app.open(BYPASS, ["The summary"]);
  for (const line of ["Go", "/add-dir ~/other", "/compact briefly", "/stamp"]) await session.submit(line);
  expect(Object.fromEntries(seen(app).map((one) => [one.hook_event_name, one]))).toMatchObject({
    InstructionsLoaded: { file_path: app.path("CLAUDE.md") },
    DirectoryAdded: { directory: `${app.home}/other` },
    PreCompact: { trigger: "manual", custom_instructions: "briefly" },
    PostCompact: { trigger: "manual", compact_summary: "The summary" },
  });
  expect(JSON.stringify(session.events)).toContain("not now");
  expect(app.exists("stamped")).toBe(false);
});
