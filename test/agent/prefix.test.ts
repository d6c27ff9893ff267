import { expect, test } from "bun:test";
import { App, call, WIRE_NAMES } from "../support/index.ts";

test.each(WIRE_NAMES)(
  "each %s request extends the last, across a mode switch, a new branch and a resume",
  async (wire) => {
    const turn = (n) => [call("Read", { file_path: `${n}.txt` }), `Answer ${n}`];
    await using app = new App({
      wire,
      git: true,
      files: { "AGENTS.md": "Be kind.", "1.txt": "one" },
      script: [1, 2, 3, 4, 5].flatMap(turn),
    });
    await app.print("one");
    await app.print("two", "-c", "--mode", "plan");
    app.git("switch", "--create", "other");
    app.write({ "AGENTS.md": "Be brief.", "new.txt": "" });
    await app.run(["-c", "--plain"], { stdin: "three\n/mode acceptEdits\nfour\n" });
    await app.print("five", "-c");

    const { requests } = app.server;
    expect(requests).toHaveLength(10);
    for (const [index, next] of requests.slice(1).entries()) {
      const last = requests[index];
      expect([next.system, next.body.tools]).toEqual([last.system, last.body.tools]);
      expect(next.messages.slice(0, last.messages.length)).toEqual(last.messages);
    }
  },
);

test("the system prompt and tools are the same in every project, and the first request is small", async () => {
  await using plain = new App({ script: ["ok"] });
  const files = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`src/module-${n}.ts`, ""]));
  await using busy = new App({ git: true, files, script: ["ok", "ok"] });
  await Promise.all([plain.print("hi"), busy.print("hi")]);
  expect([busy.server.last.system, busy.server.last.body.tools]).toEqual([
    plain.server.last.system,
    plain.server.last.body.tools,
  ]);
  expect(Buffer.byteLength(busy.server.last.raw)).toBeLessThanOrEqual(12_000);
  await busy.print("hi", "--bare");
  expect(Buffer.byteLength(busy.server.last.raw)).toBeLessThanOrEqual(2700);
});

test("a conversation keeps its tools when it moves between a script and the terminal", async () => {
  const script = { frontend: "print", attends: [] } as const;
  for (const [first, second] of [
    [script, {}],
    [{}, script],
  ]) {
    await using app = new App({ otherwise: "ok" });
    const begun = await app.open(first);
    await begun.submit("one");
    await begun.close();
    const resumed = await app.open({ ...second, continueLatest: true });
    await resumed.submit("two");
    expect(app.server.last.userText).toContain("one");
    expect(app.server.last.body.tools).toEqual(app.server.requests[0].body.tools);

    if (second === script) {
      app.server.script.push(call("CronList"));
      await resumed.submit("three");
      expect(app.server.last.lastResult).toContain("Nothing can be scheduled");
    }
    resumed.answers.push("A summary");
    await resumed.submit("/compact");
    await resumed.submit("four");
    expect(app.server.last.tools.includes("CronCreate")).toBe(second !== script);
  }
});
