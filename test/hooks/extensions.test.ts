import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { loadConfig } from "../../src/config/load.ts";
import { hooksFeature } from "../../src/features/hooks/feature.ts";
import { Session } from "../../src/session/session.ts";
import { Store } from "../../src/store/store.ts";
import { call } from "../support/index.ts";
import { RECORD, run, seen, specific, withHooks } from "./support.ts";

const ls = call("Bash", { command: "ls" });
const guard = (event: string) => `hooks: ${JSON.stringify({ [event]: [run(RECORD)] })}`;

test.each([
  [true, 2],
  [false, 0],
])("a skill's hooks start with its first use, and need trust (%p)", async (trust, runs) => {
  await using app = withHooks(
    {},
    {
      files: { ".claude/skills/look/SKILL.md": `---\ndescription: Look\n${guard("PreToolUse")}\n---\nLook around.` },
      script: [ls, "ok", ls, "ok", ls, "ok"],
    },
  );
  const session = await app.open({ attends: [], trust });
  for (const input of ["before", "/look", "after"]) expect((await session.submit(input)).text).toBe("ok");
  expect(seen(app)).toHaveLength(runs);
});

test("a subagent's events name it, and its own Stop hook is a SubagentStop", async () => {
  await using app = withHooks(
    {
      SubagentStart: [run(specific({ additionalContext: "BE BRIEF" }), {}, "scout")],
      PreToolUse: [run(RECORD, {}, "Agent|Bash")],
      Stop: [run(RECORD)],
    },
    {
      homeFiles: { ".claude/agents/scout.md": `---\nname: scout\ndescription: Scouts\n${guard("Stop")}\n---\nScout.` },
      script: [call("Task", { description: "Look", prompt: "Look", subagent_type: "scout" }), ls, "found", "ok"],
    },
  );
  await (await app.open({ attends: [] })).submit("go");
  expect((await app.server.request(1)).userText).toContain("BE BRIEF");
  expect(seen(app).map((one) => [one.hook_event_name, one.agent_type])).toEqual([
    ["PreToolUse", undefined],
    ["PreToolUse", "scout"],
    ["SubagentStop", "scout"],
    ["Stop", undefined],
  ]);
  const { agent_transcript_path: own, transcript_path: main } = seen(app)[2];
  expect([own, main].map((path) => path === seen(app)[0].transcript_path)).toEqual([false, true]);
  expect(await Bun.file(own).text()).toContain('"found"');
});

test("an announcer gets a hook's answer, and a failure to make a worktree is an objection", async () => {
  await using app = withHooks({ WorktreeCreate: [run("grep -q good && printf 'Creating\\n/trees/good\\n'")] });
  using _environment = app.enter();
  const config = await loadConfig({ cwd: app.project, frontend: "print", attends: [], overrides: {}, ephemeral: true });
  const store = new Store(true);
  const log = store.create(config);
  const session = new Session({ config, store, log, arrival: "startup", tools: [], features: [hooksFeature] });
  const reply = {};
  expect(await session.agent.announce("WorktreeCreate", { name: "good" }, { reply })).toBeUndefined();
  expect(reply).toEqual({ hooked: true, worktreePath: "/trees/good" });
  expect(await session.agent.announce("WorktreeCreate", { name: "bad" })).toBe("The hook failed: exit code 1");
  expect(await session.agent.announce("Unheard", {})).toBeUndefined();
  await session.close();
  expect(readdirSync(`${app.chantoHome}/transcripts`)).toEqual([]);
});
