import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { App } from "../support/index.ts";
import { openTerminal } from "../support/terminal.ts";

const SAVED = await Bun.file(join(import.meta.dir, "release-0.1.0.sql")).text();

test("a session that 0.1.0 saved is found, shown and resumed whole", async () => {
  await using app = new App({ wire: "messages", otherwise: "ok" });
  {
    using db = new Database(join(app.chantoHome, "sessions.db"));
    db.run(SAVED.replaceAll("{root}", app.root));
  }
  expect((await app.run(["sessions", "--search", "files are written"])).stdout).toContain("First release");
  {
    await using terminal = await openTerminal(app, ["-r", "First release"], { rows: 60 });
    await terminal.sees("Grüße");
    expect(terminal.screen).toMatch(
      /Change the files.*Read.*Edit.*tee b\.txt.*Both files are written.*Greet me.*Grüße 你好/s,
    );
  }

  expect(await app.print("Carry on", "-c")).toMatchObject({ code: 0, stdout: "ok\n", stderr: "" });
  const { raw, messages, results } = app.server.last;
  expect(raw).toMatch(/Summary of the early work.*Change the files.*Both files are written.*Grüße 你好.*Carry on/s);
  expect(raw).not.toContain("was undone");
  expect(messages.flatMap(({ calls = [] }) => calls.map(({ name }) => name))).toEqual(["Read", "Edit", "Bash"]);
  expect(results.map(({ text }) => text).join()).toMatch(/old.*Updated a\.txt.*made/s);
  expect(messages.find(({ reasoning }) => reasoning).reasoning).toBe("Look first.");
});
