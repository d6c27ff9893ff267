import { expect, test } from "bun:test";
import { join } from "node:path";
import { Connection } from "../../src/store/connection.ts";
import { IN_MEMORY } from "../../src/store/database.ts";
import { Scratch } from "../support/index.ts";

const handleOf = (connection) => connection.read((db) => db);

test("the sessions of one process share a file's handle until the last has closed, but no memory", async () => {
  await using scratch = new Scratch();
  const [first, second] = [1, 2].map(() => new Connection(join(scratch.home, "sessions.db"), () => {}));
  const db = handleOf(first);
  expect(handleOf(second)).toBe(db);
  first.close();
  expect(db.query("SELECT count(*) FROM sessions").values()).toEqual([[0]]);
  second.close();
  expect(() => db.run("SELECT 1")).toThrow();

  const [one, other] = [1, 2].map(() => handleOf(new Connection(IN_MEMORY, () => {})));
  expect(one).not.toBe(other);
});
