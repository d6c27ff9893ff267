import { expect, test } from "bun:test";
import { join } from "node:path";
import { openDatabase } from "../../src/store/database.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { App, eventually } from "../support/index.ts";

const LATER = [...MIGRATIONS, "CREATE TABLE IF NOT EXISTS runs (n); INSERT INTO runs VALUES (1)"];

test("a later migration runs once, though several processes wait to run it", async () => {
  await using app = new App();
  const path = join(app.home, "sessions.db");
  using db = openDatabase(path);
  db.run("BEGIN IMMEDIATE");
  const children = [1, 2, 3].map((n) => {
    const script = `const { openDatabase } = await import(${JSON.stringify(import.meta.resolve("../../src/store/database.ts"))});
      await Bun.write("waiting-${n}", "");
      openDatabase(${JSON.stringify(path)}, ${JSON.stringify(LATER)}).close();`;
    return Bun.spawn([process.execPath, "-e", script], { cwd: app.project, env: app.env });
  });
  await eventually(
    () => [1, 2, 3].every((n) => app.exists(`waiting-${n}`)),
    () => "the processes",
  );
  // Lets each of them see the old version first.
  await Bun.sleep(100);
  db.run("COMMIT");
  expect(await Promise.all(children.map(({ exited }) => exited))).toEqual([0, 0, 0]);
  expect(db.query("SELECT n FROM runs").all()).toEqual([{ n: 1 }]);
});

test("a migration that fails leaves the database as it was", async () => {
  await using app = new App();
  const path = join(app.home, "sessions.db");
  openDatabase(path).close();
  expect(() => openDatabase(path, [...MIGRATIONS, "DROP TABLE entries", "NONSENSE"])).toThrow();
  using db = openDatabase(path);
  expect(db.query("SELECT * FROM entries").all()).toEqual([]);
});
