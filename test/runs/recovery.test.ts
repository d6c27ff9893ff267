import { expect, test } from "bun:test";
import { chantoCommand, eventually, stallAfter, writeFiles } from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";
import { isAlive, RunsApp } from "./support.ts";

async function crash(app: RunsApp, request: number): Promise<string> {
  await app.server.request(request);
  const [{ id, pid }] = app.runs;
  process.kill(pid, "SIGKILL");
  await eventually(() => !isAlive(pid));
  return id;
}

test("the runner resumes its job's interrupted run, until the user stops it", async () => {
  await using app = new RunsApp({ otherwise: stallAfter("Half") });
  writeFiles(app.chantoHome, {
    "runner.toml": `[[job]]\nname = "j"\nprompt = "go"\nschedule = "1d"\ncwd = "${app.project}"`,
  });
  await app.run(["runner", "--once"]);
  const id = await crash(app, 0);
  expect(await app.says("runs")).toContain(`chanto runs resume ${id}`);
  expect(await app.says("runner", "--once", "--dry-run")).toContain(`Would resume run ${id}`);
  expect(await app.says("runner", "--once")).toContain(`Resumed run ${id}`);
  await crash(app, 1);
  expect(app.server.last.userText).toContain("cut off");
  expect(await app.says("runs", "stop", id)).toContain("cancelled");
  expect([await app.says("runner", "--once"), app.runs.length]).toEqual(["", 1]);
}, 30_000);

test("attach shows a reply from its start, and daemon lists the run without asking the model", async () => {
  await using app = new RunsApp({
    script: [{ ...stallAfter(`Opening words. ${"more ".repeat(80)}\n\nLast.\n\n`), chunkChars: 1 }],
  });
  const id = await app.background("talk");
  await app.server.request(0);
  for (const verb of ["start", "stop", "status"])
    expect(await app.says("daemon", verb)).toMatch(new RegExp(`no daemon.*1 run active[^]*${id}`));
  expect((await app.run(["daemon", "restart"])).code).toBe(2);
  for (const flags of [[], ["--plain"]])
    await terminalWith(app, [...chantoCommand(), ...flags, "attach", id]).sees("Opening words.");
  expect(app.server.requests).toHaveLength(1);
}, 30_000);

test("a run whose record is damaged is named, with where its work is", async () => {
  await using app = new RunsApp({ otherwise: "Done" });
  const id = await app.background("talk");
  const run = await app.reaches(id, "done");
  const write = (text) => writeFiles(app.chantoHome, { [`runs/${id}/run.json`]: text });
  try {
    for (const text of ["", JSON.stringify(run).slice(0, 99), "null", JSON.stringify({ id, worktree: {} })]) {
      write(text);
      const { code, stdout, stderr } = await app.run(["runs"]);
      expect([code, stdout]).toEqual([0, ""]);
      expect(stderr).toMatch(new RegExp(`${id}/run.json cannot be read[^]*chanto/run/${id}`));
    }
  } finally {
    write(JSON.stringify(run));
  }
});
