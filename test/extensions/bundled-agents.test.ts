import { expect, test } from "bun:test";
import { task } from "../subagents/support.ts";
import { App, call, calls, eventually, type ModelRequest } from "../support/index.ts";

const isMain = ({ tools }: ModelRequest): boolean => tools.includes("Task");

test("/code-review works in the background at a terminal, and in the conversation in print mode", async () => {
  const findings = Promise.withResolvers<string>();
  await using app = new App({ git: true, script: [() => findings.promise, "Passed on.", "Printed findings."] });
  const session = await app.open();
  await session.submit("/code-review");
  expect(isMain(await app.server.request(0))).toBe(false);
  expect((await session.client.snapshot()).status).toMatchObject({ busy: false, agents: [{ background: true }] });
  findings.resolve("a.ts:1 is off by one");
  expect((await app.server.request(1)).userText).toContain("a.ts:1 is off by one");
  await session.event("turn-end", ({ result }) => result.text === "Passed on.");

  expect((await app.print("/code-review")).stdout).toBe("Printed findings.\n");
  expect(isMain(app.server.last)).toBe(true);
}, 30_000);

test("/simplify's four reviewers read side by side, and the conversation makes the changes", async () => {
  const topics = ["duplication", "complexity", "waste", "placement"];
  const main = [
    calls(...topics.map((topic) => task(topic, { subagent_type: "Explore" }))),
    call("Write", { file_path: "b.txt", content: "simpler" }),
  ];
  await using app = new App({
    git: true,
    otherwise: (request) =>
      isMain(request)
        ? (main.shift() ?? "Done.")
        : app.server.request(4).then(() => `On ${request.userText.split(/\s/).at(-1)}`),
  });
  await app.print("/simplify", "--mode", "acceptEdits");
  expect(app.server.requests.slice(1, 5).some(({ tools }) => tools.includes("Write"))).toBe(false);
  for (const [index, topic] of topics.entries()) expect(app.server.last.results[index].text).toContain(topic);
  expect(app.read("b.txt")).toBe("simpler");
}, 30_000);

test("/batch's units commit on branches of their own, which their reports name and which merge", async () => {
  const unit = (name) => task(name, { run_in_background: true, isolation: "worktree" });
  const main = ["The plan: one, two. Go ahead?", calls(unit("one"), unit("two"))];
  await using app = new App({
    git: true,
    otherwise(request) {
      if (isMain(request)) return main.shift() ?? "Noted.";
      const name = request.userText.slice(-3);
      const command = `echo x > ${name} && git add ${name} && git -c user.name=A -c user.email=a@b commit -m ${name}`;
      return request.results.length > 0 ? "Committed." : call("Bash", { command });
    },
  });
  const session = await app.open({ overrides: { mode: "bypassPermissions" } });
  await session.submit("/batch add the files");
  await session.submit("yes");
  const named = () => app.server.requests.findLast(isMain).userText.match(/chanto\/agent-\w+/g) ?? [];
  await eventually(() => named().length === 2);
  expect(app.git("status", "--porcelain")).toBe("");
  for (const branch of named()) app.git("merge", "--no-edit", branch);
  expect([app.exists("one"), app.exists("two")]).toEqual([true, true]);
}, 30_000);
