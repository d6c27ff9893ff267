import { expect, test } from "bun:test";
import { eventually } from "../support/index.ts";
import { dies, driver } from "./support.ts";

const until = (file) => `until [ -e ${file} ]; do sleep 0.01; done`;
const jobsOf = async ({ session }) => (await session.client.snapshot()).status.jobs;

test("BashOutput gives only new output, and says how the job stands", async () => {
  await using run = await driver();
  const command = `echo one; ${until("go")}; seq 5; exit 2`;
  expect((await run.bash(command, { run_in_background: true, description: "Count" })).text).toContain("bash_1");
  expect(await jobsOf(run)).toMatchObject([{ id: "bash_1", label: "Count" }]);
  const poll = (more) => run.use("BashOutput", { bash_id: "bash_1", ...more });
  expect(await poll({ wait_secs: 10 })).toMatchObject({
    label: "Count · bash_1",
    text: "one\n[bash_1: Still running]",
  });
  expect((await poll({ wait_secs: 0.05 })).display.summary).toBe("Still running · no new output");
  await run.session.event("call-progress", ({ tail }) => tail === "Waiting for new output (up to 0.05s)");

  run.app.write({ go: "" });
  await eventually(async () => (await jobsOf(run)).length === 0);
  expect(await poll()).toMatchObject({
    status: "failed",
    text: "1\n2\n3\n4\n5\n[bash_1: Failed · exit 2]",
    display: { exitCode: 2, view: { text: "3\n4\n5" } },
  });
  expect(run.app.server.last.userText).toContain("bash_1 (Count) has ended: Failed · exit 2");
});

test("a filter waits for a matching line", async () => {
  await using run = await driver();
  await run.bash(`echo noise; ${until("go")}; sleep 0.2; echo more; printf 'Ready on 80 '; sleep 999`, {
    run_in_background: true,
  });
  const poll = (more) => run.use("BashOutput", { bash_id: "bash_1", filter: "^Ready", ...more });
  expect((await poll()).display.summary).toBe("Still running · no new matching output");
  run.app.write({ go: "" });
  expect((await poll({ wait_secs: 10 })).text).toBe("Ready on 80\n[bash_1: Still running]");
  expect((await poll({ filter: "(" })).text).toContain("The filter cannot be used");
});

test("a command that outlives its time-out goes on, until TaskStop ends it", async () => {
  await using run = await driver();
  const { text, status } = await run.bash("echo $$ >pid; sleep 999", { timeout: 300 });
  expect([status, text]).toEqual(["ok", expect.stringContaining("Not finished after 0.3 s")]);
  const pid = await eventually(() => run.app.exists("pid") && run.app.read("pid"));
  expect(await run.use("TaskStop", { task_id: "bash_1" })).toMatchObject({ status: "ok", text: "[bash_1: Stopped]" });
  await dies(pid);
  expect(run.app.server.last.userText).not.toContain("has ended");
  expect((await run.use("KillShell", { shell_id: "bash_9" })).text).toContain("The jobs are: bash_1.");
});

test("the user can move a command to the background, list it and stop it", async () => {
  await using run = await driver();
  const result = run.bash("echo up; sleep 999");
  await run.session.event("call-progress");
  await run.session.client.send("backgroundCommands");
  expect((await result).text).toStartWith("up\nRunning in the background as bash_1");
  await run.session.client.send("stopJob", { id: "bash_1" });
  await run.session.submit("/bashes");
  expect(run.session.views.at(-1).rows).toEqual([["bash_1", "Stopped", "echo up; sleep 999"]]);
  expect(await jobsOf(run)).toEqual([]);
});
