import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { driver } from "../shell/support.ts";

const SECRET = "v9Qx2Lm7Tz4Kp8Wn";

test("a secret reaches neither the model, the events nor the store", async () => {
  await using run = await driver({ env: { DEPLOY_TOKEN: SECRET }, files: { notes: `key ${SECRET}\n` } });
  await run.session.submit(`It is ${SECRET}`);
  expect((await run.bash("cat notes; sleep 0.15")).text).toBe("key [REDACTED:DEPLOY_TOKEN]");
  expect((await run.use("Read", { file_path: "notes" })).text).toContain("[REDACTED:DEPLOY_TOKEN]");
  await run.session.close();
  const stored = readdirSync(run.app.chantoHome).filter((name) => name.startsWith("sessions.db"));
  const everything = [
    run.app.server.last.raw,
    JSON.stringify(run.session.events),
    ...stored.map((name) => readFileSync(join(run.app.chantoHome, name), "latin1")),
  ];
  expect(everything.map((text) => text.includes(SECRET))).not.toContain(true);
  expect(everything.slice(2).join("")).toContain("[REDACTED:DEPLOY_TOKEN]");
});

test("values come from .env files of any encoding, depth and age, but not from examples", async () => {
  const files = {
    ".env": `\uFEFFexport ONE="${SECRET}1" # note\r\n\r\nPORT=3000\r\n`,
    "apps/web/.dev.vars": Buffer.from(`\uFEFFTWO=${SECRET}2\n`, "utf16le"),
    ".env.example": "API_KEY=shown1shown2shown3\n",
    "a/b/c/d/.env": `THREE=${SECRET}3\n`,
    printed: `${SECRET}1 ${SECRET}2 3000 shown1shown2shown3`,
    later: `FOUR=${SECRET}4`,
  };
  await using run = await driver({ files });
  expect((await run.bash("cat printed")).text).toBe("[REDACTED:ONE] [REDACTED:TWO] 3000 shown1shown2shown3");
  expect((await run.bash("grep -r THREE a")).text).toBe("a/b/c/d/.env:THREE=[REDACTED:THREE]");
  expect((await run.bash("cp later .env.local; cat later")).text).toBe("FOUR=[REDACTED:FOUR]");
});

test("Chanto's own key is redacted", async () => {
  await using run = await driver({ config: `api_key = "${SECRET}"\n` });
  expect((await run.bash("grep api_key ~/.chanto/config.toml")).text).toBe('api_key = "[REDACTED:API_KEY]"');
});

const env = { A_TOKEN: "1", B_KEY: "2", PGPASSWORD: "3", KEEP_SECRET: "4", C_API_KEY: "5", MAX_TOKENS: "6" };
const PRINT = 'echo "$A_TOKEN,$B_KEY,$PGPASSWORD,$KEEP_SECRET,$C_API_KEY,$MAX_TOKENS,$SET_KEY"';

test("commands start without secret-named variables, unless those are passed on purpose", async () => {
  await using run = await driver({ env, config: '[secrets]\npass_env = ["KEEP*", "C_API_KEY"]\n[env]\nSET_KEY = "7"' });
  expect((await run.bash(PRINT)).text).toBe(",,,4,5,6,7");
});

test("scrubbing and redaction can be turned off", async () => {
  await using run = await driver({
    env: { ...env, SET_KEY: SECRET },
    config: "[secrets]\nscrub_env = false\nredact = false",
  });
  expect((await run.bash(PRINT)).text).toBe(`1,2,3,4,5,6,${SECRET}`);
});

test("a marker is never written over the value that it stands for", async () => {
  const content = `API_TOKEN=${SECRET}\n`;
  await using run = await driver({ files: { ".env": content } });
  await run.use("Read", { file_path: ".env" });
  expect((await run.use("Write", { file_path: ".env", content: "API_TOKEN=[REDACTED:API_TOKEN]\nB=1\n" })).status).toBe(
    "failed",
  );
  expect((await run.bash("echo 'API_TOKEN=[REDACTED:API_TOKEN]' >.env")).text).toContain("did not run");
  expect(run.app.read(".env")).toBe(content);
});
